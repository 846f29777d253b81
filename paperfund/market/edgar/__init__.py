"""Quarterly and annual reports from the SEC's EDGAR."""
