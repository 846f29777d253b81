"""Made-up days that put a desk to the test, scored by code."""
