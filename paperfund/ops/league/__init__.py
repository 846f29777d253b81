"""Runs, backtests and backs up every member of a league."""
