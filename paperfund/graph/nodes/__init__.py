"""The steps of the daily cycle."""
