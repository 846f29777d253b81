"""A paper-trading fund that language models run and that anyone can audit.

The names in `__all__` are the public Python API. Everything else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paperfund.fund.errors import BadInput
    from paperfund.guardrails.grounding.public import check

__all__ = ["BadInput", "check"]

# Imported on first use, so that the command line starts quickly.
_HOMES = {"BadInput": "paperfund.fund.errors", "check": "paperfund.guardrails.grounding.public"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'paperfund' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
