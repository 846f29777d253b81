"""The trading calendar, and sources of prices, news and filings."""
