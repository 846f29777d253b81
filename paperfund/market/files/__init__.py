"""The `files` source: market data from a folder that the user fills."""

from paperfund.market.files.source import FileSource

__all__ = ["FileSource"]
