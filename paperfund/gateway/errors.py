"""The gateway's exceptions. Every message gives the cause and the fix, and contains no key."""


class ModelError(Exception):
    """A call failed after everything was tried."""


class BudgetExceeded(ModelError):
    """A request was not sent, because its worst case would pass a cap."""


class PromptTooLong(ModelError):
    """A prompt fits the context window of none of its role's models."""


class BadReply(ModelError):
    """Every model answered, but no reply was usable."""


class ModelSetupError(Exception):
    """A missing key, an unknown price or a malformed name, found before any call."""
