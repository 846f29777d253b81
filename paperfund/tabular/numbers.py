"""Normalises a sheet's numbers: a decimal point, no thousands separators, and currency marks moved to `units`."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from paperfund.fund.currencies import MARK
from paperfund.tabular.sheet import Column, Sheet

MISSING = frozenset(["", "-", "--", "\u2013", "\u2014", "null", "none", "nan", "na", "n/a", "n.a.", "#n/a", "<na>"])

_PLAIN_COLUMN = re.compile(r"(?:-?\d++(?:\.\d++)?\n|\n)*+", re.ASCII)
_POWERS = {"k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9, "t": 12}
_NUMBER = re.compile(
    rf"(?P<sign>[-+(]?) ?(?P<before>{MARK})? ?(?P<inner_sign>[-(]?)(?P<digits>[\d.,' ]{{0,60}}\d\.?)"
    rf"(?:[eE](?P<exponent>[-+]?\d{{1,3}}))? ?(?P<power>(?i:{'|'.join(_POWERS)}))?? ?(?P<after>{MARK})?\)?"
)
# By decimal mark. India groups digits in twos, but for the last three.
_DIGITS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}(?:[{other}' ]\d{{2,3}})*[{other}' ]\d{{3}})(?:[{mark}](\d*))?")
    for mark, other in (".,", ",.")
}
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u2019", "--'")


@dataclass(frozen=True, slots=True)
class _NumberCell:
    readings: dict[str, str]  # the plain number under each decimal mark that fits
    unit: str = ""


def rewrite_numbers(sheet: Sheet, columns: Mapping[str, Column]) -> None:
    """A cell that is no number is left as it is, for its column's parser to refuse."""
    names = [name for name in sheet.cells if columns[name].notation in ("number", "count")]
    if sheet.decimal_point and all(_PLAIN_COLUMN.fullmatch("\n".join([*sheet.cells[name], ""])) for name in names):
        return
    written = {name: {cell: _read(cell) for cell in dict.fromkeys(sheet.cells[name])} for name in names}
    mark = _decimal_mark(sheet, written, columns)
    if mark == ",":
        sheet.notes.append("Numbers have a decimal comma.")
    for name, meanings in written.items():
        cells = sheet.cells[name]
        if any(each.unit for each in meanings.values()):
            in_heading = sheet.units.get(name) or [""] * len(cells)
            sheet.units[name] = [meanings[cell].unit or unit for cell, unit in zip(cells, in_heading, strict=True)]
        sheet.cells[name] = [meanings[cell].readings.get(mark, cell) for cell in cells]


def _read(cell: str) -> _NumberCell:
    cell = unicodedata.normalize("NFKC", cell).strip()
    if cell.lower() in MISSING:
        return _NumberCell(dict.fromkeys(_DIGITS, ""))
    parts = _NUMBER.fullmatch(cell.translate(_TYPOGRAPHY))
    if not parts or cell.count("(") != cell.count(")"):
        return _NumberCell({})
    sign = "-" if {parts["sign"], parts["inner_sign"]} & {"-", "("} else ""
    power = int(parts["exponent"] or 0) + _POWERS.get((parts["power"] or "").lower(), 0)
    readings = {}
    for mark, pattern in _DIGITS.items():
        if digits := pattern.fullmatch(parts["digits"].strip()):
            whole, fraction = "".join(filter(str.isdigit, digits[1])), digits[2] or ""
            readings[mark] = f"{Decimal(f'{sign}{whole}.{fraction}e{power}'):f}"
    if parts["power"] and len(readings) == 1:
        # To a spreadsheet 39.48M is text, which keeps its point while the prices get commas.
        readings = dict.fromkeys(_DIGITS, *readings.values())
    return _NumberCell(readings, parts["before"] or parts["after"] or "")


def _decimal_mark(sheet: Sheet, written: Mapping[str, Mapping[str, _NumberCell]], columns: Mapping[str, Column]) -> str:
    """One number that can be read in only one way settles the whole file."""
    evidence: dict[str, tuple[str, str]] = {}
    ambiguous = []
    for name, meanings in written.items():
        for cell, each in meanings.items():
            if len(each.readings) == 1:
                evidence.setdefault(next(iter(each.readings)), (name, cell))
            elif len(set(each.readings.values())) > 1:
                ambiguous.append((name, cell, each.readings))
    if len(evidence) > 1:
        name, cell = evidence["."]
        other = f"{name} {cell.strip()!r} on line {sheet.lines[sheet.cells[name].index(cell)]}"
        raise sheet.refusal(*evidence[","], f"and {other} have different decimal marks. Use one throughout.")
    if evidence or not ambiguous:
        return next(iter(evidence), ".")
    if sheet.decimal_point and not any("," in cell for _, cell, _ in ambiguous):
        return "."
    for name, _, readings in ambiguous:
        whole = [mark for mark, number in readings.items() if not number.partition(".")[2].strip("0")]
        if columns[name].notation == "count" and len(whole) == 1:
            return whole[0]
    name, cell, readings = ambiguous[0]
    small, large = sorted(readings.values(), key=lambda number: abs(Decimal(number)))
    raise sheet.refusal(
        name,
        cell,
        f"may be {large} or {small}, and no other number settles it. Remove the thousands separators, "
        "or give one number a fourth decimal.",
    )
