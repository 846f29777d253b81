"""Reads a plain CSV of activities, such as Ghostfolio imports."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from paperfund.fund.currencies import meaning
from paperfund.household.portfolio.amounts import ZERO
from paperfund.household.portfolio.entries import Contents, Entry, oldest_first, without_reversals
from paperfund.household.portfolio.fields import DATA_SOURCES
from paperfund.household.portfolio.files.export import checked_export, entry_of
from paperfund.tabular.dates import DateOrder, rewrite_dates
from paperfund.tabular.delimited import read_delimited
from paperfund.tabular.numbers import rewrite_numbers
from paperfund.tabular.sheet import Column, Sheet
from paperfund.tabular.text import BadLine

_COLUMNS = {
    "date": Column(str, "date", "tradedate transactiondate", required=True),
    "type": Column(str, aliases="action buysell", required=True),
    "symbol": Column(str, aliases="code ticker", required=True),
    "currency": Column(str, aliases="ccy currencyprimary", required=True),
    "quantity": Column(str, "number", "qty shares units", required=True),
    "price": Column(str, "number", "tradeprice unitprice value", required=True),
    "fee": Column(str, "number", "commission ibcommission fees", required=True),
    "account": Column(str, aliases="accountid", minor=True),
    "comment": Column(str, aliases="note", minor=True),
    "datasource": Column(str, minor=True),
    # Where a file has these beside type and symbol, they come first.
    "action": Column(str, aliases="buysell", minor=True),
    "code": Column(str, minor=True),
}
_UNPADDED = re.compile(r"\d[-/.]|\d\d[-/.]\d[-/.]")
_SHORT_YEAR = re.compile(r"(\d\d?|[A-Za-z]+)[-/. ]\w+[-/., ]+\d\d(\s|$)")


def read_activities(path: Path, text: str, order: DateOrder) -> Contents:
    sheet = read_delimited(path, text, _COLUMNS)
    sheet.cells = {name: [cell.strip() for cell in cells] for name, cells in sheet.cells.items()}
    notes = [f"Lines that are not data were skipped: {', '.join(map(str, sheet.skipped[:12]))}."] * bool(sheet.skipped)
    if short := next(filter(_SHORT_YEAR.match, sheet.cells["date"]), None):
        raise sheet.refusal("date", short, "has a two-digit year. Write it like 2024-01-31.")
    # Ghostfolio's own layout is padded and day first. Dates that a spreadsheet has respelled may be either.
    if {"code", "datasource"} & sheet.cells.keys() and not any(map(_UNPADDED.match, sheet.cells["date"])):
        order = replace(order, usual=order.usual or "dmy")
    notes += rewrite_dates(sheet, _COLUMNS, order)
    rewrite_numbers(sheet, _COLUMNS)
    _require_one_currency_a_row(sheet)
    rows = [dict(zip(sheet.cells, cells, strict=True)) for cells in zip(*sheet.cells.values(), strict=True)]
    export = checked_export(path, {"activities": list(map(_unsigned, rows))}, lambda at: f"line {sheet.lines[at]}")
    saved = list(zip(export.activities, sheet.lines, strict=True))
    entries = [replace(entry_of(row, row.date.date(), row.account_id), line=f"line {line}") for row, line in saved]
    moments = {entry.line: row.date.time() for entry, (row, _) in zip(entries, saved, strict=True)}
    entries = sorted(oldest_first(_signed(entries, rows)), key=lambda entry: (entry.day, moments[entry.line]))
    return Contents(without_reversals(entries), notes)


def _unsigned(cells: dict[str, str]) -> dict[str, str]:
    source = cells.get("datasource", "").upper()
    return {
        "date": cells["date"],
        "type": cells.get("action") or cells["type"],
        "symbol": cells.get("code") or cells["symbol"],
        "currency": cells["currency"],
        "quantity": cells["quantity"].removeprefix("-"),
        "unitPrice": cells["price"].removeprefix("-"),
        "fee": cells["fee"].removeprefix("-"),
        "accountId": cells.get("account", ""),
        "comment": cells.get("comment", ""),
        "dataSource": source if source in DATA_SOURCES else "",
    }


def _signed(entries: Sequence[Entry], rows: Sequence[dict[str, str]]) -> list[Entry]:
    """Files differ on which kinds of row get a minus. A row against its own file's habit takes something back."""
    minus = [row["quantity"].startswith("-") != row["price"].startswith("-") for row in rows]
    counts = Counter((entry.kind, is_minus) for entry, is_minus in zip(entries, minus, strict=True))
    trades = {(e.kind, e.symbol, e.quantity, e.price, is_minus) for e, is_minus in zip(entries, minus, strict=True)}
    first_sale = next((is_minus for e, is_minus in zip(entries, minus, strict=True) if e.kind == "sell"), False)
    signed = []
    for entry, is_minus in zip(entries, minus, strict=True):
        if entry.kind == "sell":  # both signs are common, so only an exact opposite counts
            is_back = (
                is_minus != first_sale and (entry.kind, entry.symbol, entry.quantity, entry.price, first_sale) in trades
            )
        else:
            is_back = is_minus and counts[entry.kind, False] > 0
        if is_back and entry.kind in ("buy", "sell"):
            entry = replace(entry, quantity=-entry.quantity)
        elif is_back and entry.kind == "dividend":
            entry = replace(entry, price=None, amount=ZERO, fee=entry.fee + (entry.amount or 0))
        elif is_back and entry.kind in ("interest", "fee"):
            entry = replace(entry, price=None, amount=-(entry.amount or ZERO), fee=-entry.fee)
        signed.append(entry)
    return signed


def _require_one_currency_a_row(sheet: Sheet) -> None:
    for name, marks in sheet.units.items():
        for line, mark, code in zip(sheet.lines, marks, sheet.cells["currency"], strict=True):
            marked, stated = meaning(mark), meaning(code)
            if mark and (stated.codes[0] not in marked.codes or stated.per_unit != marked.per_unit):
                problem = f"{name} is marked {mark}, but the currency is {code[:20]!r}. Make them agree."
                raise BadLine(sheet.path, line, problem)
