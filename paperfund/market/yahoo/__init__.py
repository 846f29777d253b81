"""Live prices, names and news from Yahoo Finance, through yfinance."""
