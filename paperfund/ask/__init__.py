"""Answers questions about the fund or a person's own money, with checked figures."""
