"""Finds the table in a CSV file: its delimiter, its header, and which rows are data."""

import csv
import io
import re
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from paperfund.fund import currencies
from paperfund.fund.errors import BadInput
from paperfund.tabular import headings, vendor_layouts
from paperfund.tabular.numbers import MISSING
from paperfund.tabular.sheet import Column, Row, Sheet
from paperfund.tabular.text import BadLine

DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 50
_SCALED = re.compile(r"(?i)\bin (\S+ )?(thousand|million|billion)s?\b|['(]000|(usd|eur|gbp|[$€£]) ?(k|m|mn|bn)\b")
_SPLIT_NUMBER = re.compile(r"(^|,)[1-9]\d{0,2},\d{3}[.,]")
_TOTAL = re.compile(r"(?i)(grand )?totals?:?|average:?")
_FOOTNOTE = re.compile(r"[^\w\s]*[A-Z]?[a-z]+[ :][^;\t|]*|[©*].*")  # prose, and not a row with other delimiters


def read_delimited(path: Path, text: str, columns: Mapping[str, Column]) -> Sheet:
    title, delimiter = _find_header(text, columns)
    rows = split_rows(path, text[len(title) :], delimiter, title.count("\n") + 1)
    if not rows:
        raise BadInput(f"{path} is empty. Fill it in, with a first line that names its columns.")
    if scaled := _SCALED.search(title):
        line = title.count("\n", 0, scaled.start()) + 1
        raise BadLine(path, line, f"{scaled[0]!r} scales some figures. Write them in full, and delete this line.")
    (header_line, header), body = rows[0], rows[1:]
    body, skipped = _data_rows(header, body)
    if body and _is_units_row(body[0][1]):
        units = body.pop(0)[1]
        header = [
            f"{name} ({unit.strip()})" if currencies.is_mark(unit.strip()) else name
            for name, unit in zip(header, units + [""] * len(header), strict=False)
        ]
    above = title.rstrip("\n").rpartition("\n")[2].split(delimiter)
    tickers = vendor_layouts.take_tickers(above, header, body) if "close" in columns else None
    if not tickers:
        headings.require(path, header_line, header, columns)  # a wrong header would explain uneven rows
    _check_row_widths(path, header, body)
    if tickers:
        header, body = vendor_layouts.stacked(tickers, header, body)
    sheet = headings.named_sheet(path, header_line, header, body, columns)
    sheet.currency, sheet.decimal_point = currencies.mark_in_title(title), delimiter == ","
    sheet.skipped = skipped
    if title.strip():
        sheet.notes.append(f"The table starts on line {header_line}.")
    if skipped:
        sheet.notes.append(f"Lines that are not data were skipped: {', '.join(map(str, skipped[:12]))}.")
    return sheet


def _find_header(text: str, columns: Mapping[str, Column]) -> tuple[str, str]:
    """The text above the header, and the delimiter. With no full header, the line most like one is used."""
    required = {name for name, column in columns.items() if column.required}
    title, best, most = "", ("", ","), 0
    for line in islice(io.StringIO(text), _MAX_TITLE_LINES):
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
            cells = line[:20_000].split(delimiter)
            found = headings.positions(["date", *cells[1:]] if vendor_layouts.is_header(cells) else cells, columns)
            if required <= found.keys() and not (line.startswith("#") and ":" in line):
                return title, delimiter
            if len(found) > most and line.strip():
                best, most = (title, delimiter), len(found)
        title += line
    return best


def split_rows(path: Path, text: str, delimiter: str, first_line: int = 1) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = [], first_line
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                rows.append((line, cells))
            line = first_line + reader.line_num
    except csv.Error as error:
        raise BadLine(path, line, f"this is not a CSV row ({error}). Look for a stray quote mark.") from None
    return rows


def _data_rows(header: list[str], body: list[Row]) -> tuple[list[Row], list[int]]:
    """The data rows, and the line numbers of the skipped ones (comments, totals, footnotes)."""
    skipped = {line for line, cells in body if not cells[0][:1].isdigit() and _is_filler(cells, header)}
    for line, cells in reversed(body):
        first, *others = filter(None, map(str.strip, cells))
        if not (line in skipped or _TOTAL.fullmatch(first) or (_FOOTNOTE.fullmatch(first) and not others)):
            break
        skipped.add(line)
    return [row for row in body if row[0] not in skipped], sorted(skipped)


def _is_filler(cells: list[str], header: list[str]) -> bool:
    first, *others = (cell.strip().lower() for cell in cells)
    return (
        cells == header
        or (first.startswith(("# ", "```")) and (len(cells) != len(header) or not any(others)))
        or (first in MISSING and MISSING.issuperset(others))
        or (first in ("date", "datetime") and not any(others[:1]))  # the last of yfinance's header rows
    )


def _is_units_row(cells: list[str]) -> bool:
    words = [cell.strip() for cell in cells]
    return not currencies.is_mark(words[0]) and all(
        word.lower() in MISSING or word.lower() == "shares" or currencies.is_mark(word) for word in words
    )


def _check_row_widths(path: Path, header: list[str], body: list[Row]) -> None:
    """Refuses rows of the wrong width, as a comma in a number causes. A trailing delimiter is allowed."""
    named = max(at for at, heading in enumerate(header, start=1) if heading.strip())
    widths = {len(cells) for _, cells in body}
    if widths == {named}:
        return
    all_alike = len(widths) == 1 and not all(_SPLIT_NUMBER.search(",".join(cells)) for _, cells in body)
    for line, cells in body:
        width_fits = all_alike or len(cells) in (named, len(header))
        if len(cells) < named or not width_fits or any(map(str.strip, cells[named:])):
            raise BadLine(
                path,
                line,
                f"the header has {named} cells but this row has {len(cells)}. Complete or delete the "
                "row, and put quotes around any number or text that holds the delimiter.",
            )
