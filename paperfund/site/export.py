"""The public record as plain tables. Amounts are decimal strings, dates are ISO, and lists are oldest first."""

import csv
import re
from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from paperfund.fund.accounting.orders_and_fills import Fill
from paperfund.fund.analysis.briefing import Thesis
from paperfund.fund.decisions.forecasts import ForecastOutcome
from paperfund.fund.decisions.theses import ThesisStatus
from paperfund.fund.decisions.track_record import memory_facts
from paperfund.fund.money import plain_amount, plain_dollars
from paperfund.fund.runs import DECIDE, LIMIT, OBSERVE, PROTECT, RECALL, REPLAY_INPUTS, RESOLVE, SETTLE, Step
from paperfund.stores.fund.history import RunSteps, results, steps_by_run
from paperfund.stores.fund.journal import read_status, read_theses
from paperfund.stores.fund.record import Record

VERSION = 1

Rows = Iterable[tuple[object, ...]]
_DailyRows = Callable[[RunSteps], Rows]

_TEXTS = (str, list)
_FORMULA_STARTS = frozenset("=+-@")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e-?\d+)?")


def _runs(record: Record) -> Rows:
    return ((run.run_id, run.status, run.mode, run.digest) for run in record.runs.all())


def _fill(f: Fill) -> tuple[object, ...]:
    return f.run_id, str(f.day), f.ticker, f.side, f.shares, f"{f.price:f}", plain_amount(f.fee), f.reason


def fill_as_json(fill: Fill) -> dict[str, object]:
    return dict(zip(COLUMNS["fills"], _fill(fill), strict=True))


def _nav(record: Record) -> Rows:
    return ((str(row.day), plain_amount(row.cash), plain_amount(row.nav)) for row in record.books.valuations())


def _positions(record: Record) -> Rows:
    positions = status.book.positions if (status := read_status(record)) else {}
    return [(ticker, held.shares, plain_amount(held.cost)) for ticker, held in positions.items()]


def _calls(record: Record) -> Rows:
    for a in record.calls.attempts():
        cost = plain_dollars(a.cost_micros)
        yield a.scope, a.role, a.model, a.input_tokens, a.output_tokens, cost, a.round, a.purpose, a.status


def _targets(steps: RunSteps) -> Rows:
    if not (decision := steps.get(DECIDE)):
        return
    for t in decision.argued:
        reasons = t.thesis.text, t.answer.text, None, [proof.claim for proof in t.thesis.evidence], list(t.wrong_if)
        yield steps.run.run_id, t.ticker, decision.author, f"{t.weight:f}", *reasons
    for r in decision.rejected:
        weight = None if r.weight is None else f"{r.weight:f}"
        yield steps.run.run_id, r.ticker, decision.author, weight, None, None, r.reason, [], []


def thesis_rows(theses: Iterable[tuple[Thesis, ThesisStatus]]) -> Rows:
    return ((str(t.made_on), t.ticker, status, t.broken_on and str(t.broken_on)) for t, status in theses)


def _cuts(steps: RunSteps) -> Rows:
    stages = {SETTLE.name: steps.get(SETTLE), PROTECT.name: steps.get(PROTECT), LIMIT.name: steps.get(LIMIT)}
    return (
        (steps.run.run_id, stage, cut.ticker, cut.side, cut.rule, cut.before, cut.after)
        for stage, result in stages.items()
        for cut in (result.cuts if result else ())
    )


def _forecasts(record: Record) -> Rows:
    made = ((day, d.author, [(f.ticker, f.probability) for f in d.forecasts]) for day, d in results(record, DECIDE))
    return forecast_rows(made, ((day, resolution.outcomes) for day, resolution in results(record, RESOLVE)))


def forecast_rows(
    made: Iterable[tuple[date, str, Iterable[tuple[str, float]]]],
    resolved: Iterable[tuple[date, Iterable[ForecastOutcome]]],
) -> Rows:
    """`made` has each decision's day, author and odds, and `resolved` the outcomes that each day brought."""
    outcomes: dict[tuple[date, str], tuple[object, ...]] = {}
    for day, found in resolved:
        run_id = str(day)
        outcomes |= {(o.forecast_day, o.ticker): (run_id, o.stock_return, o.benchmark_return, o.beat) for o in found}
    for day, author, odds in made:
        run_id = str(day)
        for ticker, probability in odds:
            yield run_id, ticker, author, probability, *outcomes.get((day, ticker), (None,) * 4)


def _facts(steps: RunSteps, *, only_cited: bool = False) -> Rows:
    if not steps.briefing:
        return ()
    # Memories join the briefing after it is stored, so their facts are made again from what was recalled.
    recollection, cited, run_id = steps.get(RECALL), steps.cited, steps.run.run_id
    recalled = [list(map(str, fact)) for fact in memory_facts(recollection.recalled if recollection else ())]
    facts = (steps.cited_facts if only_cited else steps.briefing.raw_facts()) + recalled
    return ((run_id, *fact, fact[0] in cited) for fact in facts if not only_cited or fact[0] in cited)


def _every_day(rows: _DailyRows, record: Record, *, briefings: bool = False) -> Rows:
    without: list[Step[Any]] = [REPLAY_INPUTS] if briefings else [REPLAY_INPUTS, OBSERVE]
    return (row for steps in steps_by_run(record, list(record.runs.all()), without) for row in rows(steps))


_TABLES: dict[str, tuple[str, Callable[[Record], Rows]]] = {
    "runs": ("run_id status mode digest", _runs),
    "fills": ("run_id date ticker side shares price fee reason", lambda record: map(_fill, record.books.fills())),
    "nav": ("date cash nav", _nav),
    "positions": ("ticker shares cost", _positions),
    "calls": ("run_id role model input_tokens output_tokens cost round purpose status", _calls),
    "blocks": ("run_id role model kind blocked withheld", lambda record: record.steps.block_counts()),
    "targets": ("run_id ticker model weight thesis answer rejected evidence wrong_if", partial(_every_day, _targets)),
    "theses": ("run_id ticker status broken_on", lambda record: thesis_rows(read_theses(record))),
    "cuts": ("run_id stage ticker side rule before after", partial(_every_day, _cuts)),
    "forecasts": ("run_id ticker model probability resolved_on stock_return benchmark_return beat", _forecasts),
    "facts": (
        "run_id id subject name metric value unit as_of source cited",
        partial(_every_day, _facts, briefings=True),
    ),
}
COLUMNS = {name: columns.split() for name, (columns, _) in _TABLES.items()}
# The exported rows that one run's steps settle for good.
DAILY_ROWS: dict[str, _DailyRows] = {"targets": _targets, "cuts": _cuts, "facts": partial(_facts, only_cited=True)}


def table(record: Record, name: str) -> tuple[list[str], Rows]:
    columns, rows = _TABLES[name]
    return columns.split(), rows(record)


def export(record: Record) -> dict[str, Any]:
    """A day has hundreds of facts, so only the cited ones are here. The CSV files are streamed, and have them all."""
    tables = {name: rows(record) for name, (_, rows) in _TABLES.items()}
    tables["facts"] = _every_day(DAILY_ROWS["facts"], record, briefings=True)
    return {"version": VERSION} | {name: as_objects(name, rows) for name, rows in tables.items()}


def as_objects(name: str, rows: Rows) -> list[dict[str, object]]:
    return [dict(zip(COLUMNS[name], row, strict=True)) for row in rows]


def write_csv(record: Record, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for name, (_, rows) in _TABLES.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            write_rows(file, chain([tuple(COLUMNS[name])], rows(record)))
    return [folder / f"{name}.csv" for name in _TABLES]


def write_rows(file: TextIO, rows: Rows) -> None:
    cells = ([_cell(value) if isinstance(value, _TEXTS) else value for value in row] for row in rows)
    csv.writer(file).writerows(cells)


def _cell(value: str | list[str]) -> str:
    """A spreadsheet would run text that starts like a formula."""
    text = value if isinstance(value, str) else "; ".join(value)
    return f"'{text}" if text.lstrip()[:1] in _FORMULA_STARTS and not _NUMBER.fullmatch(text) else text
