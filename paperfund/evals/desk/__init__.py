"""The desk suite: made-up trading days, with the decisions scored by code."""
