"""Prices and exchange rates for a portfolio."""
