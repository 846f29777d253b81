"""The public record as plain tables. Amounts are decimal strings, dates are ISO, and lists are oldest first."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from io import StringIO
from pathlib import Path
from typing import Any, TextIO

from paperfund.fund.accounting.orders_and_fills import Fill
from paperfund.fund.decisions.meeting import Passage
from paperfund.fund.decisions.track_record import memory_facts
from paperfund.fund.mandate import Mandate
from paperfund.fund.money import plain_amount, plain_dollars
from paperfund.fund.runs import DECIDE, LIMIT, PROTECT, RECALL, RESOLVE, SETTLE, note_step, turns_of
from paperfund.stores.fund.history import raw_facts, results
from paperfund.stores.fund.journal import read_status, read_theses
from paperfund.stores.fund.record import Record

VERSION = 1

Rows = Iterable[tuple[object, ...]]

_NUMBER = re.compile(r"-?\d+(\.\d+)?(e-?\d+)?")


def _runs(record: Record) -> Rows:
    return ((run.run_id, run.status, run.mode, run.digest) for run in record.runs.all())


def _fill(f: Fill) -> tuple[object, ...]:
    return f.run_id, str(f.day), f.ticker, f.side, f.shares, f"{f.price:f}", plain_amount(f.fee), f.reason


def fill_as_json(fill: Fill) -> dict[str, object]:
    return dict(zip(_TABLES["fills"][0].split(), _fill(fill), strict=True))


def _nav(record: Record) -> Rows:
    return ((str(row.day), plain_amount(row.cash), plain_amount(row.nav)) for row in record.books.valuations())


def _positions(record: Record) -> Rows:
    positions = status.book.positions if (status := read_status(record)) else {}
    return [(ticker, held.shares, plain_amount(held.cost)) for ticker, held in positions.items()]


def _calls(record: Record) -> Rows:
    for a in record.calls.attempts():
        cost = plain_dollars(a.cost_micros)
        yield a.scope, a.role, a.model, a.input_tokens, a.output_tokens, cost, a.round, a.purpose, a.status


def _targets(record: Record) -> Rows:
    for day, decision in results(record, DECIDE):
        for t in decision.argued:
            reasons = t.thesis.text, t.answer.text, None, [proof.claim for proof in t.thesis.evidence], list(t.wrong_if)
            yield str(day), t.ticker, decision.author, f"{t.weight:f}", *reasons
        for r in decision.rejected:
            weight = None if r.weight is None else f"{r.weight:f}"
            yield str(day), r.ticker, decision.author, weight, None, None, r.reason, [], []


def _theses(record: Record) -> Rows:
    return ((str(t.made_on), t.ticker, status, t.broken_on and str(t.broken_on)) for t, status in read_theses(record))


def _cuts(record: Record) -> Rows:
    stages = {step.name: results(record, step) for step in (SETTLE, PROTECT, LIMIT)}
    rows = (
        (str(day), stage, cut.ticker, cut.side, cut.rule, cut.before, cut.after)
        for stage, stored in stages.items()
        for day, result in stored
        for cut in result.cuts
    )
    return sorted(rows, key=lambda row: row[0])


def _forecasts(record: Record) -> Rows:
    outcomes = {
        (o.forecast_day, o.ticker): (str(day), o.stock_return, o.benchmark_return, o.beat)
        for day, resolution in results(record, RESOLVE)
        for o in resolution.outcomes
    }
    return (
        (str(day), f.ticker, decision.author, f.probability, *outcomes.get((day, f.ticker), (None,) * 4))
        for day, decision in results(record, DECIDE)
        for f in decision.forecasts
    )


def _facts(record: Record) -> Rows:
    mandates = {run.day: run.terms.mandate for run in record.runs.all()}
    for day, facts in raw_facts(record):
        passages = _passages(record, run_id := str(day), mandates[day])
        cited = {fact_id for passage in passages for fact_id in passage.fact_ids}
        yield from ((run_id, *fact, fact[0] in cited) for fact in (*facts, *_recalled_facts(record, run_id)))


def _recalled_facts(record: Record, run_id: str) -> Rows:
    """Memories join the briefing after it is stored, so their facts are made again from what was recalled."""
    recollection = record.steps.get(run_id, RECALL)
    for fact in memory_facts(recollection.recalled if recollection else ()):
        yield tuple(str(value) for value in fact)


def _passages(record: Record, run_id: str, mandate: Mandate) -> Iterator[Passage]:
    for note in filter(None, (record.steps.get(run_id, note_step(*turn)) for turn in turns_of(mandate))):
        yield from note.passages
    if decision := record.steps.get(run_id, DECIDE):
        yield from decision.passages


_TABLES: dict[str, tuple[str, Callable[[Record], Rows]]] = {
    "runs": ("run_id status mode digest", _runs),
    "fills": ("run_id date ticker side shares price fee reason", lambda record: map(_fill, record.books.fills())),
    "nav": ("date cash nav", _nav),
    "positions": ("ticker shares cost", _positions),
    "calls": ("run_id role model input_tokens output_tokens cost round purpose status", _calls),
    "blocks": ("run_id role model kind blocked withheld", lambda record: record.steps.block_counts()),
    "targets": ("run_id ticker model weight thesis answer rejected evidence wrong_if", _targets),
    "theses": ("run_id ticker status broken_on", _theses),
    "cuts": ("run_id stage ticker side rule before after", _cuts),
    "forecasts": ("run_id ticker model probability resolved_on stock_return benchmark_return beat", _forecasts),
    "facts": ("run_id id subject name metric value unit as_of source cited", _facts),
}


def table(record: Record, name: str) -> tuple[list[str], Rows]:
    columns, rows = _TABLES[name]
    return columns.split(), rows(record)


def export(record: Record) -> dict[str, Any]:
    """A day has hundreds of facts, so only the cited ones are here. The CSV files are streamed, and have them all."""
    tables = {
        name: [dict(zip(columns.split(), row, strict=True)) for row in rows(record) if name != "facts" or row[-1]]
        for name, (columns, rows) in _TABLES.items()
    }
    return {"version": VERSION, **tables}


def write_csv(record: Record, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    for name, (columns, rows) in _TABLES.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            _write_table(file, columns, rows(record))
    return [folder / f"{name}.csv" for name in _TABLES]


def csv_files(exported: dict[str, Any]) -> dict[str, str]:
    """The text of a file for each list of an export, by file name."""
    texts = {}
    for name, (columns, _) in _TABLES.items():
        file = StringIO()
        _write_table(file, columns, (tuple(row.values()) for row in exported[name]))
        texts[f"{name}.csv"] = file.getvalue()
    return texts


def _write_table(file: TextIO, columns: str, rows: Rows) -> None:
    writer = csv.writer(file)
    writer.writerow(columns.split())
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, list):
        value = "; ".join(value)
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
