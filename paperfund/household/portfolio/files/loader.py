"""Tells what kind of file a portfolio is in, and reads it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from paperfund.household.portfolio.brokers.reader import read_broker_file
from paperfund.household.portfolio.brokers.tables import find_tables
from paperfund.household.portfolio.entries import Contents
from paperfund.household.portfolio.files.activities_csv import read_activities
from paperfund.household.portfolio.files.export import read_export
from paperfund.household.portfolio.files.merging import combined
from paperfund.tabular import values
from paperfund.tabular.dates import DateOrder
from paperfund.tabular.json_rows import is_json
from paperfund.tabular.text import read_text

MAX_MEGABYTES = 20


def read_files(paths: Sequence[Path], currency: str | None, date_order: str | None) -> Contents:
    order = DateOrder(date_order, "Pass --date-order dmy or --date-order mdy.")
    files = [_read(path, currency, order) for path in paths]
    for path, file in zip(paths, files, strict=True) if len(paths) > 1 else ():
        file.entries = [replace(entry, line=f"{values.text(path.name)}, {entry.line}") for entry in file.entries]
    return combined(files)


def _read(path: Path, currency: str | None, order: DateOrder) -> Contents:
    text = read_text(path, MAX_MEGABYTES)
    if is_json(path, text):
        return read_export(path, text, currency)
    if tables := find_tables(path, text):
        return read_broker_file(path, tables, order, currency)
    return read_activities(path, text, order)
