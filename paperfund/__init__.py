"""A paper-trading fund that language models run and that anyone can audit.

The names in `__all__` are the public Python API. Everything else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paperfund.api.funds import Fund, open_fund
    from paperfund.desk.replies import ForecastReply, ManagerReply, NoteReply, PointReply, TargetReply
    from paperfund.desk.role import Seat
    from paperfund.fund.decisions.arguments import Argument
    from paperfund.fund.errors import BadInput, FundError
    from paperfund.fund.market_data import Bar, Company, Filing, Headline
    from paperfund.graph.extensions import Analyst, Desk, Signal
    from paperfund.guardrails.grounding.api import check
    from paperfund.market.custom import MarketSource

__all__ = [
    "Analyst",
    "Argument",
    "BadInput",
    "Bar",
    "Company",
    "Desk",
    "Filing",
    "ForecastReply",
    "Fund",
    "FundError",
    "Headline",
    "ManagerReply",
    "MarketSource",
    "NoteReply",
    "PointReply",
    "Seat",
    "Signal",
    "TargetReply",
    "check",
    "open_fund",
]

# Imported on first use, so that the command line starts quickly.
_HOMES = {
    "api.funds": ("Fund", "open_fund"),
    "desk.replies": ("ForecastReply", "ManagerReply", "NoteReply", "PointReply", "TargetReply"),
    "desk.role": ("Seat",),
    "fund.decisions.arguments": ("Argument",),
    "fund.errors": ("BadInput", "FundError"),
    "fund.market_data": ("Bar", "Company", "Filing", "Headline"),
    "graph.extensions": ("Analyst", "Desk", "Signal"),
    "guardrails.grounding.api": ("check",),
    "market.custom": ("MarketSource",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"paperfund.{home}"), name)
    raise AttributeError(f"module 'paperfund' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
