"""Judging the fund."""
