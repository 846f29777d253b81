"""A broker's layouts, as its TOML file declares them."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel, ConfigDict

from paperfund.tabular.headings import key
from paperfund.tabular.sheet import Column

Field = Literal[
    "date", "action", "symbol", "isin", "name", "asset_class", "account", "comment", "id",
    "currency", "fee_currency", "tax_currency", "cash_currency",
    "quantity", "price", "fee", "tax",
    "gross",  # quantity times price
    "net",  # the change in cash
    "cost", "unit_cost", "value",  # of a position
]  # fmt: skip
Action = Literal[
    "buy", "sell", "dividend", "withheld", "interest", "fee", "deposit", "withdrawal",
    "cash",  # money in or out, by its sign
    "exchange",  # of one currency for another
    "transfer",  # shares in or out by their sign, or else money
    "transfer_out", "split", "split_out", "spin_off", "position", "balance", "unsupported",
    "balance_in_base",  # all the cash, in the base currency. It counts only if no currency has a balance of its own
    "nothing",  # changes neither holdings nor cash, as a sweep into a cash fund
]  # fmt: skip

NUMBERS = ("quantity", "price", "fee", "tax", "gross", "net", "cost", "unit_cost", "value")


class Layout(BaseModel):
    """One table. Headings and patterns are matched without regard to letter case."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    broker: str
    recognised_by: list[str]  # the headings that tell it from other tables; "a|b" is met by either
    unless: str = "(?!)"  # a pattern for headings that it never has
    section: str = ""  # a pattern, where every row begins with its table's name
    columns: dict[Field, list[str]]  # fees are added up, and actions and accounts joined; otherwise the first counts
    actions: dict[str, Action]  # by the first pattern that is found in the row's action
    summaries: str = "(?!)"  # a pattern for the actions of rows that count only if there are no others
    date_order: Literal["dmy", "mdy"] | None = None
    currency: str = ""  # of rows that name none
    newest_first: bool = False
    has_all_cash: bool = False  # it shows every movement of cash or, with positions, all the cash
    cash_symbols: str = "(?!)"  # a pattern for the funds in which cash is kept
    account_in: str = "(?!)"  # a pattern whose groups name the account, in the file's name or above the table
    currency_in: str = "(?!)"  # likewise for the base currency
    dated_by: str = "(?!)"  # and for the day of its positions

    def matches(self, header: Sequence[str]) -> bool:
        keys = set(map(key, header))
        return (
            all(not keys.isdisjoint(map(key, choice.split("|"))) for choice in self.recognised_by)
            and not any(re.search(self.unless, heading.strip(), re.I) for heading in header)
            and (not self.section or bool(re.fullmatch(self.section, header[0].strip(), re.I)))
        )

    def action_of(self, written: str) -> Action | None:
        return next((action for pattern, action in self.actions.items() if re.search(pattern, written, re.I)), None)

    @cached_property
    def sheet_columns(self) -> dict[str, Column]:
        notations: dict[str, Literal["date", "number", "count"]] = {"date": "date", **dict.fromkeys(NUMBERS, "number")}
        if self.section:  # a statement groups thousands, so its "1,500" shares are not one and a half
            notations["quantity"] = "count"
        return {
            key(heading): Column(str, notations.get(field, "text"), minor=True)
            for field, headings in self.columns.items()
            for heading in headings
        }


@cache
def layouts() -> list[Layout]:
    """What a file gives at its top holds for each of its `[[layouts]]`. The plain list, which fits most, is last."""
    declared = [file for file in files(__package__).iterdir() if file.name.endswith(".toml")]
    found = []
    for file in sorted(declared, key=lambda file: (file.name == "plain.toml", file.name)):
        shared = tomllib.loads(file.read_text(encoding="utf-8"))
        own = shared.pop("layouts")
        found += [Layout.model_validate(shared | each) for each in own]
    return found
