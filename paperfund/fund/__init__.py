"""The domain: values and arithmetic, with no I/O."""
