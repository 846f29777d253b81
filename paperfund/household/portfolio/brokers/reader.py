"""From a broker's tables to entries."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from dateutil import parser

from paperfund.household.portfolio.amounts import ZERO
from paperfund.household.portfolio.base import is_only_a_number, shelter_in
from paperfund.household.portfolio.brokers.rows import BrokerRow
from paperfund.household.portfolio.brokers.tables import Table, Tables
from paperfund.household.portfolio.entries import Contents, Entry, oldest_first, without_reversals
from paperfund.tabular import values
from paperfund.tabular.dates import DateOrder, rewrite_dates
from paperfund.tabular.headings import named_sheet
from paperfund.tabular.numbers import rewrite_numbers

_AS_OF = re.compile(r".* as of ")  # Schwab gives the day of booking, and then the day that counts
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:[;, ].*)?")
_CUSIP = re.compile(r"\d{3}[0-9A-Z]{5}\d")


def read_broker_file(path: Path, found: Tables, order: DateOrder, currency: str | None) -> Contents:
    """`currency` is that of a typed list which names none."""
    contents = Contents()
    for table in found.tables:
        layout = table.layout
        contents.currency = _found(layout.currency_in, found.other_lines)
        defaults = (
            _account(path, table),
            _day(table, found.other_lines),
            layout.currency or contents.currency or currency or "USD",
        )
        entries = [entry for row in _rows(path, table, found, order) if (entry := row.entry(*defaults))]
        entries = [entry for entry in entries if not entry.is_summary] or entries
        if layout.has_all_cash:  # so a list of positions without any cash has none
            stated = {(entry.day, entry.account, entry.currency) for entry in entries if entry.kind == "position"}
            entries += [
                Entry(d, "balance", a, c, amount=ZERO, broker=layout.broker) for d, a, c in sorted(stated, key=str)
            ]
        contents.entries += oldest_first(entries, usually_newest_first=layout.newest_first)
    unknown = "its table is not one that is known"
    contents.entries += [Entry(None, "unread", "", "", comment=unknown, line=f"line {line}") for line in found.strays]
    contents.entries = _with_shelter(path, _with_former_tickers(without_reversals(contents.entries)))
    return contents


def _rows(path: Path, table: Table, found: Tables, order: DateOrder) -> Iterator[BrokerRow]:
    (header_line, header), columns = table.header, table.layout.sheet_columns
    rows = [(line, (cells + [""] * len(header))[: len(header)]) for line, cells in table.rows]
    sheet = named_sheet(path, header_line, header, rows, columns)
    sheet.decimal_point = found.decimal_point
    for name in (name for name in sheet.cells if columns[name].notation == "date"):
        sheet.cells[name] = [_COMPACT.sub(r"\1-\2-\3", _AS_OF.sub("", cell)) for cell in sheet.cells[name]]
    rewrite_dates(sheet, columns, replace(order, usual=order.usual or table.layout.date_order))
    rewrite_numbers(sheet, columns)
    for at, (line, written) in enumerate(table.rows):
        cells = {name: column[at] for name, column in sheet.cells.items()}
        units = {name: marks[at] for name, marks in sheet.units.items()}
        section = header[0] if table.layout.section else ""
        yield BrokerRow(table.layout, line, section, cells, units, is_too_long=any(written[len(header) :]))


def _account(path: Path, table: Table) -> str:
    """For rows that name none."""
    layout = table.layout
    matches = [match for line in (path.name, *table.above) if (match := re.search(layout.account_in, line))]
    words = (word for match in (matches if layout.section else matches[-1:]) for word in match.groups() if word)
    return values.text(" ".join(words).replace("_", " "))[:100] or layout.broker


def _with_shelter(path: Path, entries: list[Entry]) -> list[Entry]:
    """Where a file's one account has no name but a number, only the file's own can say whether it is taxed."""
    accounts = {entry.account for entry in entries if entry.kind != "unread"}
    shelter = shelter_in(re.sub(r"[\W_]+", " ", path.stem))
    if not shelter and "taxable" in path.stem.lower() and all(map(is_only_a_number, accounts)):
        return [replace(entry, account=f"{entry.account} taxable") if entry.account else entry for entry in entries]
    if not shelter or len(accounts) != 1:
        return entries
    if (account := accounts.pop()) != entries[0].broker and not is_only_a_number(account):
        return entries
    return [replace(e, account=f"{account} {shelter}".strip()) if e.account == account else e for e in entries]


def _day(table: Table, lines: Iterable[str]) -> date | None:
    with suppress(ValueError):
        return parser.parse(_found(table.layout.dated_by, lines) or "").date()
    return None


def _found(pattern: str, lines: Iterable[str]) -> str | None:
    return next((match[1] for line in lines if (match := re.search(pattern, line))), None)


def _with_former_tickers(entries: list[Entry]) -> list[Entry]:
    """Shares that leave in a reverse split or a merger are listed under their CUSIP, and not their ticker."""
    by_name = {entry.name: entry.symbol for entry in entries if entry.kind == "buy"}
    split = defaultdict(list)
    for entry in entries:
        if entry.kind == "split" and not _CUSIP.fullmatch(entry.symbol):
            split[entry.day, entry.account].append(entry.symbol)
    for at, entry in enumerate(entries):
        if entry.kind in ("split", "transfer") and entry.quantity < 0 and _CUSIP.fullmatch(entry.symbol):
            others = split[entry.day, entry.account] if entry.kind == "split" else []
            if symbol := others[0] if len(others) == 1 else by_name.get(entry.name.partition(" XXX")[0]):
                entries[at] = replace(entry, symbol=symbol)
            else:
                entries[at] = replace(entry, kind="unread", symbol="", comment="no holding is known by its CUSIP")
    return entries
