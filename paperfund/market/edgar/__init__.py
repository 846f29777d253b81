"""Quarterly and annual reports from the SEC's EDGAR."""

from paperfund.market.edgar.client import Edgar

__all__ = ["Edgar"]
