"""What the tools share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from inspect import getdoc
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict

from paperfund.ask.tools.evidence import Evidence, show_price
from paperfund.fund.money import show_money
from paperfund.gateway.tools import Tool
from paperfund.household.portfolio.base import Portfolio, Snapshot

TINY_PRICE = Decimal("0.01")


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def tool(run: Callable[[Any], Evidence], *, read_only: bool = True) -> Tool[Evidence]:
    """From a function's name, its docstring, and the type of its `asked`."""
    return Tool(run.__name__, getdoc(run) or "", get_type_hints(run)["asked"], run, read_only)


def price_in_full(price: Decimal, currency: str) -> str:
    """Four places would show some coins as worth nothing."""
    return show_money(price, currency, 3 - price.adjusted()) if 0 < price < TINY_PRICE else show_price(price, currency)


@dataclass(frozen=True)
class PortfolioTools:
    portfolio: Portfolio
    today: Callable[[], date]  # for the fund's book, its last day
    names: Callable[[], Mapping[str, str]]  # of the stocks that it knows, by symbol

    def _now(self) -> tuple[Snapshot, Evidence]:
        snapshot = self.portfolio.snapshot()
        evidence = Evidence(self.portfolio.source, snapshot.as_of, self.portfolio.currency, is_current=True)
        evidence.warnings += snapshot.warnings
        return snapshot, evidence
