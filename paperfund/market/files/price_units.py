"""Converts one ticker's prices to their currency's main unit, such as pence to pounds."""

from collections.abc import Sequence
from typing import Any

from paperfund.fund.currencies import meaning
from paperfund.tabular.sheet import Sheet
from paperfund.tabular.text import BadLine

_MONEY = ("close", "open", "high", "low", "dividend")


def in_main_unit(
    sheet: Sheet, rows: Sequence[int], columns: dict[str, list[Any]], ticker: str, currency: str | None
) -> list[str]:
    """Converts `columns` (the values of the sheet's `rows`) in place. Returns notes for the user."""
    if not (sheet.units or sheet.currency or "currency" in sheet.cells):
        return []
    cell_marks = {name: [sheet.units[name][row] for row in rows] for name in _MONEY if name in sheet.units}
    row_marks = [
        mark or in_column or sheet.currency
        for mark, in_column in zip(cell_marks.get("close", [""] * len(rows)), columns["currency"], strict=True)
    ]
    stated = {
        mark: sheet.lines[row]
        for marks in (columns["currency"], row_marks, *cell_marks.values())
        for row, mark in reversed(list(zip(rows, marks, strict=True)))
        if mark
    }
    for mark, line in stated.items():
        if currency and currency not in meaning(mark).codes:
            raise BadLine(
                sheet.path,
                line,
                f"{ticker} is priced in {mark}, but the fund is in {currency}. "
                f"Use a listing in {currency}, or change currency or universe in fund.toml.",
            )
    small = [mark for mark in stated if meaning(mark).per_unit > 1]
    if not small:
        return [f"Prices are in {', '.join(stated)}."] if stated else []
    _divide(sheet, rows, columns, cell_marks, row_marks)
    unit = meaning(small[0])
    return [f"Figures in {', '.join(small)} were divided by {unit.per_unit} to give {unit.codes[0]}."]


def _divide(
    sheet: Sheet,
    rows: Sequence[int],
    columns: dict[str, list[Any]],
    cell_marks: dict[str, list[str]],
    row_marks: list[str],
) -> None:
    """A figure with no mark is in the unit of its row's close, or else in the one unit of all the other closes."""
    usual = {meaning(mark).per_unit: mark for mark in row_marks if mark}
    fallback = next(iter(usual.values())) if len(usual) == 1 else ""
    for name in _MONEY:
        for at, value in enumerate(columns[name]):
            mark = (cell_marks[name][at] if name in cell_marks else "") or row_marks[at] or fallback
            if value and not mark:
                problem = (
                    f"{name} {value} has no unit, and other figures are in hundredths. Mark it like 150p or £1.50."
                )
                raise BadLine(sheet.path, sheet.lines[rows[at]], problem)
            if value and (per_unit := meaning(mark).per_unit) > 1:
                columns[name][at] = value / per_unit
