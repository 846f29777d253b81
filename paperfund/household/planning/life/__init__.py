"""Calculators for job offers, children, retirement and net worth."""
