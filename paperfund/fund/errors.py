"""Errors whose message is written for the user: a sentence or two with the cause and the fix."""


class FundError(Exception):
    """The work could not be done. Exit status 1."""


class BadInput(FundError):
    """A setting, argument or file is wrong, and nothing was changed. Exit status 2."""
