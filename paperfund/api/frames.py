"""The public record as pandas frames."""

from typing import Literal, get_args

import pandas as pd

from paperfund.fund.errors import BadInput
from paperfund.site.export import table
from paperfund.stores.fund.journal import read_day
from paperfund.stores.fund.record import Record

Table = Literal[
    "runs", "fills", "nav", "positions", "calls", "blocks", "targets", "cuts", "forecasts", "facts", "notes"
]

_AMOUNTS = ("price", "fee", "cash", "nav", "cost", "weight", "stock_return", "benchmark_return")
_DATES = ("date", "as_of", "resolved_on")


def frame(record: Record, name: Table) -> pd.DataFrame:
    if name not in get_args(Table):
        raise BadInput(f"There is no table {name!r}. Choose among {', '.join(get_args(Table))}.")
    columns, rows = _notes(record) if name == "notes" else table(record, name)
    found = pd.DataFrame(list(rows), columns=columns)
    for column in set(columns) & {*_AMOUNTS, *_DATES}:
        found[column] = found[column].astype("datetime64[s]" if column in _DATES else float)
    return found


def _notes(record: Record) -> tuple[list[str], list[tuple[object, ...]]]:
    rows: list[tuple[object, ...]] = []
    for run in record.runs.all():
        for note in (note for note in read_day(record, run).notes if not note.skipped):
            said = [(None, None, note.summary), *((p.ticker, p.stance, p.passage) for p in note.points)]
            turn = run.run_id, note.role, note.round, note.author
            rows += [(*turn, ticker, stance, passage.text, bool(passage.withheld)) for ticker, stance, passage in said]
    return ["run_id", "role", "round", "model", "ticker", "stance", "text", "withheld"], rows
