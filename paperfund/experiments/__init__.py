"""Variants of one fund, backtested side by side on one snapshot of the data."""
