"""Live prices, names and news from Yahoo Finance, through yfinance."""

from paperfund.market.yahoo.source import YahooSource

__all__ = ["YahooSource"]
