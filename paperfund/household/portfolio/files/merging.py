"""Several files as one portfolio, with each account and each row counted once."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from paperfund.fund.errors import BadInput
from paperfund.household.portfolio.amounts import ZERO
from paperfund.household.portfolio.base import is_sheltered, shelter_in
from paperfund.household.portfolio.entries import Contents, Entry
from paperfund.household.portfolio.warnings import listed

_STATED = ("position", "balance")
_ACCOUNT_NUMBER = re.compile(r"\b(?:[A-Z]\d+|\d{5,})\b")  # Schwab's three last digits do not tell accounts apart


def combined(files: Sequence[Contents]) -> Contents:
    """Downloads often overlap, so a row that an earlier file has is not counted again."""
    whole, repeats = Contents(), 0
    names = _account_names([entry for file in files for entry in file.entries], whole.notes)
    for file in sorted(files, key=lambda file: max((e.day for e in file.entries if e.day), default=date.min)):
        entries = [replace(e, account=names.get((e.broker, e.account), e.account)) for e in file.entries]
        restated = {_statement(entry) for entry in entries} - {None}
        whole.entries = [entry for entry in whole.entries if _statement(entry) not in restated]
        new = list(_not_in(whole.entries, entries))
        _require_one_list(whole.entries, new)
        whole.entries += new
        repeats += len(entries) - len(new)
        whole.notes += file.notes
        whole.manual_assets |= file.manual_assets
    whole.currency = next((file.currency for file in files if file.currency), None)
    whole.notes += [f"Rows that are in more than one file were counted once: {repeats}."] * bool(repeats)
    whole.entries = list(_with_tickers(whole.entries))
    return whole


def _statement(entry: Entry) -> tuple[str, str, date | None] | None:
    """Two downloads of one account's positions, or its cash, on one day must not be added up."""
    return (entry.kind, entry.account, entry.day) if entry.kind in _STATED and (entry.broker or entry.day) else None


def _not_in(earlier: Sequence[Entry], entries: Sequence[Entry]) -> Iterator[Entry]:
    """One export lists an order and another its fills, so a day's rows are also compared by their sums."""
    unmatched, before, now = Counter(earlier), _sums(earlier), _sums(entries)
    for entry in entries:
        unmatched[entry] -= 1
        group = _group(entry)
        if unmatched[entry] < 0 and not (group in before and before[group] == now.get(group)):
            yield entry


def _group(entry: Entry) -> tuple[object, ...]:
    return entry.broker, entry.account, entry.day, entry.kind, entry.symbol or entry.isin, entry.currency, entry.id


def _sums(entries: Iterable[Entry]) -> dict[tuple[object, ...], tuple[Decimal, ...]]:
    groups = defaultdict(list)
    for entry in (entry for entry in entries if entry.broker and entry.kind != "unread"):
        groups[_group(entry)].append((entry.quantity, entry.amount or ZERO, entry.fee))
    return {
        group: tuple(round(sum(column, ZERO), 2) for column in zip(*rows, strict=True))
        for group, rows in groups.items()
    }


def _require_one_list(earlier: Sequence[Entry], new: Sequence[Entry]) -> None:
    before, now = (
        {(e.account, e.symbol or "cash") for e in each if e.kind in _STATED and not (e.broker or e.day)}
        for each in (earlier, new)
    )
    if both := before & now:
        raise BadInput(
            f"Two lists of positions differ on {listed(sorted(symbol for _, symbol in both))}. "
            "Give only the newer, or tell their accounts apart with an Account column."
        )


def _account_names(entries: Sequence[Entry], notes: list[str]) -> dict[tuple[str, str], str]:
    """By broker and name, the one name of an account that its files name differently, or not at all."""
    accounts = sorted({(entry.broker, entry.account) for entry in entries if entry.broker})
    numbers = {(b, a): (b, found[0]) for b, a in accounts if (found := _ACCOUNT_NUMBER.search(a))}
    fullest = {
        numbers[each]: each[1] for each in sorted(numbers, key=lambda each: (is_sheltered(each[1]), len(each[1])))
    }
    names = {each: fullest[numbers[each]] if each in numbers else each[1] for each in accounts}
    with_history = {names[e.broker, e.account] for e in entries if e.broker and e.kind not in (*_STATED, "unread")}
    unnamed = [(b, a) for b, a in accounts if a == f"{b} {shelter_in(a)}".strip()]
    for broker, account in unnamed:
        named = {name for each, name in names.items() if each[0] == broker and each not in unnamed}
        if not (named := {name for name in named if is_sheltered(name) or not is_sheltered(account)}):
            continue
        if len(named) > 1 or {account, *named} <= with_history:
            raise BadInput(
                f"A {broker} file names no account, and may be of {listed(sorted(named))} or of another. "
                "Give it the name that it was downloaded with, or an Account column."
            )
        names[broker, account] = named.pop()
        with_history |= {names[broker, account]} if account in with_history else set()
        notes.append(f"The {broker} file that names no account is taken to be of {names[broker, account]}.")
    return names


def _with_tickers(entries: list[Entry]) -> Iterator[Entry]:
    """One file may give only the ISIN, and another both."""
    tickers = {entry.isin: entry.symbol for entry in entries if entry.isin and entry.symbol}
    for entry in entries:
        if entry.isin and not entry.symbol:
            symbol = tickers.get(entry.isin)
            yield replace(entry, symbol=symbol) if symbol else replace(entry, symbol=entry.isin, origin="ISIN")
        else:
            yield entry
