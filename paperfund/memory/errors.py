"""The error that memory search raises."""

from paperfund.fund.errors import FundError


class MemoryUnavailable(FundError):
    """The run goes on without memory. The message is published, so it names no URL, key or path."""
