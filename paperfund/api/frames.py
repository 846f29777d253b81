"""The public record, and the prices behind it, as pandas frames."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from paperfund.fund.errors import BadInput
from paperfund.scoring.returns import Timeline, cash_outs, read_returns
from paperfund.site.export import table
from paperfund.stores.fund.history import BAR_FIGURES, all_bars
from paperfund.stores.fund.journal import read_day
from paperfund.stores.fund.record import Record

Table = Literal[
    "runs",
    "fills",
    "nav",
    "positions",
    "calls",
    "blocks",
    "targets",
    "cuts",
    "forecasts",
    "facts",
    "notes",
    "prices",
    "returns",
]

_AMOUNTS = ("price", "fee", "cash", "nav", "cost", "weight", "stock_return", "benchmark_return", "total_return")
_DATES = ("date", "as_of", "resolved_on")


def frame(record: Record, name: Table) -> pd.DataFrame:
    if name not in get_args(Table):
        raise BadInput(f"There is no table {name!r}. Choose among {', '.join(get_args(Table))}.")
    columns, rows = _EXTRA[name](record) if name in _EXTRA else table(record, name)
    found = pd.DataFrame(list(rows), columns=columns)
    for column in set(columns) & {*_AMOUNTS, *BAR_FIGURES, *_DATES}:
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


def _prices(record: Record) -> tuple[list[str], list[tuple[object, ...]]]:
    return ["date", "ticker", *BAR_FIGURES], list(all_bars(record))


def _returns(record: Record) -> tuple[list[str], list[tuple[object, ...]]]:
    """The returns that the score uses, without the zeros that stand there for a day with no price."""
    columns, settled = ["date", "ticker", "total_return"], {valuation.day for valuation in record.books.valuations()}
    if not settled:
        return columns, []
    timeline = Timeline([run for run in record.runs.all() if run.day in settled])
    returns = read_returns(record, timeline)
    shown = returns.known & (returns.known.cumsum(axis=0) > 1)
    for column, (row, _) in cash_outs(timeline).items():
        shown[row + 1 :, column] = False
    cells = zip(np.argwhere(shown).tolist(), returns.daily[shown].tolist(), strict=True)
    return columns, [(timeline.days[row], timeline.tickers[column], value) for (row, column), value in cells]


_EXTRA = {"notes": _notes, "prices": _prices, "returns": _returns}
