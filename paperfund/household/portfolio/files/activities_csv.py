"""The rows of an activities CSV, under the names that an export gives their fields."""

import re
from collections.abc import Sequence
from pathlib import Path

from paperfund.fund.currencies import meaning
from paperfund.household.portfolio.fields import DATA_SOURCES
from paperfund.tabular.dates import rewrite_dates
from paperfund.tabular.delimited import read_delimited
from paperfund.tabular.numbers import rewrite_numbers
from paperfund.tabular.sheet import Column, Sheet
from paperfund.tabular.text import BadLine

_COLUMNS = {
    "date": Column(str, "date", "tradedate", required=True),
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
_DAY_FIRST = re.compile(r"(\d\d)[-/.](\d\d)[-/.](\d{4})")
_YEAR_LAST = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d{4}")
_SHORT_YEAR = re.compile(r"(\d\d?|[A-Za-z]+)[-/. ]\w+[-/., ]+\d\d(\s|$)")


def read_table(path: Path, text: str) -> tuple[list[dict[str, str]], Sequence[int], list[str]]:
    """The rows, the line of each, and what was assumed."""
    sheet = read_delimited(path, text, _COLUMNS)
    sheet.cells = {name: [cell.strip() for cell in cells] for name, cells in sheet.cells.items()}
    _put_years_first(sheet)
    rewrite_numbers(sheet, _COLUMNS)
    _require_one_currency_a_row(sheet)
    rows = [_row(dict(zip(sheet.cells, cells, strict=True))) for cells in zip(*sheet.cells.values(), strict=True)]
    return rows, sheet.lines, [note for note in sheet.notes if note.startswith(("Dates", "Lines"))]


def _row(cells: dict[str, str]) -> dict[str, str]:
    source = cells.get("datasource", "").upper()
    return {
        "date": cells["date"],
        "type": cells.get("action") or cells["type"],
        "symbol": cells.get("code") or cells["symbol"],
        "currency": cells["currency"],
        # Brokers give sales and commissions a sign.
        "quantity": cells["quantity"].removeprefix("-"),
        "unitPrice": cells["price"].removeprefix("-"),
        "fee": cells["fee"].removeprefix("-"),
        "accountId": cells.get("account", ""),
        "comment": cells.get("comment", ""),
        "dataSource": source if source in DATA_SOURCES else "",
    }


def _put_years_first(sheet: Sheet) -> None:
    dates = sheet.cells["date"]
    if short := next(filter(_SHORT_YEAR.match, dates), None):
        raise sheet.refusal("date", short, "has a two-digit year. Write it like 2024-01-31.")
    # The format is padded and day first. Dates that a spreadsheet has respelled must show their own order.
    if all(map(_DAY_FIRST.match, filter(_YEAR_LAST.match, dates))):
        if wrong := next((cell for cell in dates if (parts := _DAY_FIRST.match(cell)) and int(parts[2]) > 12), None):
            raise sheet.refusal("date", wrong, "is not day first, as this format is. Write all like 2024-01-31.")
        sheet.cells["date"] = [_DAY_FIRST.sub(r"\3-\2-\1", cell, count=1) for cell in dates]
    rewrite_dates(sheet, _COLUMNS)


def _require_one_currency_a_row(sheet: Sheet) -> None:
    for name, marks in sheet.units.items():
        for line, mark, code in zip(sheet.lines, marks, sheet.cells["currency"], strict=True):
            marked, stated = meaning(mark), meaning(code)
            if mark and (stated.codes[0] not in marked.codes or stated.per_unit != marked.per_unit):
                problem = f"{name} is marked {mark}, but the currency is {code[:20]!r}. Make them agree."
                raise BadLine(sheet.path, line, problem)
