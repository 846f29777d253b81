"""What the tools share."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from inspect import getdoc
from typing import Annotated, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field

from paperfund.ask.tools.evidence import Evidence, show_price, tidy_name
from paperfund.fund.errors import BadInput
from paperfund.fund.money import show_money
from paperfund.gateway.tools import Tool
from paperfund.household.portfolio.base import Portfolio, Snapshot
from paperfund.household.portfolio.fund_book import FundBook
from paperfund.household.portfolio.warnings import listed

TINY_PRICE = Decimal("0.01")

AccountName = Annotated[str | None, Field(max_length=100, description="Only this account, by its name or part of it")]
Day = Annotated[date | None, Field(description="YYYY-MM-DD; the latest if left out")]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def tool(run: Callable[[Any], Evidence], *, read_only: bool = True) -> Tool[Evidence]:
    """From a function's name, its docstring, and the type of its `asked`."""
    return Tool(run.__name__, " ".join((getdoc(run) or "").split()), get_type_hints(run)["asked"], run, read_only)


def price_in_full(price: Decimal, currency: str) -> str:
    """Four places would show some coins as worth nothing."""
    return show_money(price, currency, 3 - price.adjusted()) if 0 < price < TINY_PRICE else show_price(price, currency)


def account_title(name: str) -> str:
    name = re.sub("^(?i:the|my) ", "", re.sub("^No account$", "unassigned", tidy_name(name))) or "unnamed"
    return name if name.lower().endswith("account") else f"{name} account"


def account_names(portfolio: Portfolio) -> list[str]:
    names = [*(each.name for each in portfolio.snapshot().accounts), *(each.account for each in portfolio.activities())]
    return list(dict.fromkeys(filter(None, names)))


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", re.sub(r"(?<=\d) ?\(?([kb])\b", r"\1", name.lower()))) - {"my", "the", "account"}


@dataclass(frozen=True)
class PortfolioTools:
    portfolio: Portfolio
    today: Callable[[], date]  # for the fund's book, its last day
    names: Callable[[], Mapping[str, str]]  # of the stocks that it knows, by symbol

    def _snapshot(self, day: date | None = None, account: str = "", where: str = "") -> tuple[Snapshot, Evidence]:
        snapshot = self.portfolio.snapshot(day, account)
        evidence = Evidence(self.portfolio.source, snapshot.as_of, self.portfolio.currency, is_current=not day)
        evidence.where = where + (f" on {day}" if day else "")
        evidence.warnings += snapshot.warnings
        return snapshot, evidence

    def _account(self, given: str | None) -> tuple[str, str, str]:
        """Its name on record, how a sentence begins with it, and how one ends with it. With none, the whole's."""
        if not given:
            return "", "The fund" if isinstance(self.portfolio, FundBook) else "The portfolio", ""
        names, wanted = account_names(self.portfolio), _words(given)
        found = [name for name in names if wanted == _words(name)] or [n for n in names if wanted <= _words(n)]
        if len(found) != 1:
            problem = "Several accounts fit that name" if found else "No account has that name"
            raise BadInput(f"{problem}. Choose from: {listed(map(tidy_name, found or names)) or 'none'}.")
        return found[0], f"The {account_title(found[0])}", f" in the {account_title(found[0])}"
