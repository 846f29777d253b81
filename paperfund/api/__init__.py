"""The Python API. Its public names are those that `paperfund` itself offers."""
