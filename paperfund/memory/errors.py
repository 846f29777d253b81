"""The one way in which memory fails."""

from paperfund.fund.errors import FundError


class MemoryUnavailable(FundError):
    """The day can run without memory. The message is published, so it names no URL, key or path."""
