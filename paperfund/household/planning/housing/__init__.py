"""Calculators for buying, borrowing against and renting out a home."""
