"""Finds holdings and loans that are both in the portfolio and in a property record, to count them once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from paperfund.household.portfolio.base import Holding
from paperfund.stores.private.properties import Property

_NEAR = Decimal("0.25")
_HOME_WORDS = {"apartment", "cabin", "condo", "cottage", "duplex", "flat", "home", "house", "property", "rental"}
_MORTGAGE_WORDS = {"mortgage", "heloc", *_HOME_WORDS}


@dataclass(frozen=True)
class Item:
    """A holding or a liability of the portfolio's."""

    symbol: str
    name: str
    amount: Decimal | None
    is_own: bool = True

    def is_called(self, *names: str) -> bool:
        return any(name and name.casefold() in (self.symbol.casefold(), self.name.casefold()) for name in names)


@dataclass(frozen=True)
class Overlap:
    unmatched: list[Item]
    duplicates: list[Item]
    warnings: list[str]


def match_holdings(holdings: Sequence[Holding], properties: Sequence[Property]) -> Overlap:
    items = [Item(each.symbol, each.name, each.value, each.is_own) for each in holdings]
    matches = [(record, [item for item in items if _is_the_home(item, record)]) for record in properties]
    duplicates = [item for item in items if any(item in found for _, found in matches)]
    unmatched, warnings = [item for item in items if item not in duplicates], []
    for record in (record for record, found in matches if not found):
        if record.linked_holding:
            warnings.append(f'"{record.name}" is linked to a holding that the portfolio does not have.')
        warnings += [
            f'"{item.name}" in the portfolio may be the property "{record.name}", and both are counted. '
            "If they are one, set the property's linked holding."
            for item in unmatched
            if item.is_own and _resembles(item, record.name, record.value, _HOME_WORDS)
        ]
    return Overlap(unmatched, duplicates, warnings)


def match_liabilities(items: Sequence[Item], properties: Sequence[Property]) -> Overlap:
    matches = [(record, [item for item in items if _is_the_mortgage(item, record)]) for record in properties]
    duplicates = [item for item in items if any(item in found for _, found in matches)]
    unmatched, warnings = [item for item in items if item not in duplicates], []
    for record, found in matches:
        if found and not record.mortgage:
            warnings.append(f'"{record.name}" has no mortgage recorded, so its linked liability counts as paid off.')
        if not found and record.linked_liability:
            warnings.append(f'"{record.name}" is linked to a liability that the portfolio does not have.')
        if not found and record.mortgage:
            warnings += [
                f'"{item.name}" in the portfolio may be the mortgage on "{record.name}", and both are counted. '
                "If they are one, set the property's linked liability."
                for item in unmatched
                if _resembles(item, record.name, record.mortgage, _MORTGAGE_WORDS)
            ]
    return Overlap(unmatched, duplicates, warnings)


def _is_the_home(item: Item, record: Property) -> bool:
    # A listed stock may have the ticker HOME, so only a personal asset matches by name.
    return item.is_called(record.linked_holding) or (item.is_own and item.is_called(record.name))


def _is_the_mortgage(item: Item, record: Property) -> bool:
    # If the record has no mortgage, a liability with its name is the only record of the debt, so it still counts.
    by_name = bool(record.mortgage) and item.is_called(record.name, f"{record.name} mortgage")
    return by_name or item.is_called(record.linked_liability)


def _resembles(item: Item, name: str, amount: Decimal, keywords: set[str]) -> bool:
    is_near = item.amount is not None and abs(item.amount - amount) <= amount * _NEAR
    return is_near or bool(_words(item.name) & (keywords | _words(name)))


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w{4,}", name.casefold()))
