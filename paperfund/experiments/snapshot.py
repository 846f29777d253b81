"""Copies the market data and notes that every variant reads into a `files` source."""

import csv
import json
import os
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import astuple, fields
from datetime import date, timedelta
from decimal import Decimal
from hashlib import sha256
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from paperfund.experiments.plan import ExperimentPlan, Variant
from paperfund.fund.analysis.fundamentals import FILINGS_NEEDED
from paperfund.fund.analysis.observation import NEWS_WINDOW
from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.market_data import Company, Filing
from paperfund.graph.data.intake import WARM_UP
from paperfund.graph.run_setup import RunSetup
from paperfund.graph.start import check_start
from paperfund.market.files.folder import FolderListing
from paperfund.market.files.signals import SIGNALS_FILE
from paperfund.memory.notes import note_names

SNAPSHOT_FOLDER = "snapshot"

_BAR_COLUMNS = ("date", "open", "high", "low", "close", "volume", "dividend", "split")


def tickers_of(plan: ExperimentPlan) -> list[str]:
    mandates = [variant.settings.terms.mandate for variant in plan.variants]
    renamed = {event.to for mandate in mandates for event in mandate.events if event.to}
    members = {ticker for mandate in mandates for ticker in mandate.universe_during(plan.first, plan.last)}
    return sorted(members | renamed | {mandate.benchmark for mandate in mandates})


def notes_folder(variant: Variant) -> str:
    """Variants that name the same notes share one copy."""
    return "notes-" + sha256(variant.settings.file.memory.notes.encode()).hexdigest()[:8]


def on_snapshot(plan: ExperimentPlan, variant: Variant, folder: Path) -> dict[str, Any]:
    """The overrides that make a variant read the snapshot in `folder`."""
    path = Path(os.path.relpath(folder, plan.base.home))
    return {
        "data": {"source": "files", "path": path.as_posix()},
        "memory": {"notes": (path / notes_folder(variant)).as_posix()},
    }


def checked_source(plan: ExperimentPlan) -> tuple[RunSetup, list[date]]:
    """The base fund's setup and the period's trading days, after checking that its source covers them."""
    setup = RunSetup(plan.base, plan.first, backtest=True)
    _ = setup.signal_reader  # reads signals.csv
    if plan.last > setup.latest_day():
        raise BadInput(f"{plan.path}: to = {plan.last} has not closed yet. End by {setup.latest_day()}.")
    if not (days := setup.calendar.days(plan.first, plan.last)):
        raise BadInput(f"{plan.path}: from = {plan.first} and to = {plan.last} hold no trading day. Widen them.")
    for variant in plan.variants:
        try:
            setup.check_members(variant.settings.terms.mandate, days)
        except BadInput as error:
            raise BadInput(f"{plan.path}: [variants.{variant.name}]: {error}") from None
    for key, day in (("from", days[0]), ("to", days[-1])):
        for variant in plan.variants:
            mandate = variant.settings.terms.mandate
            try:
                setup.source.check([*mandate.on(day).universe, mandate.benchmark], day)
                if gap := setup.intake.gap(mandate, day):
                    raise BadInput(f"{gap} Begin and end on days that have prices.")
                if key == "from":
                    check_start(mandate, setup.source, day)
            except BadInput as error:
                raise BadInput(f"{plan.path}: [variants.{variant.name}], with {key} = {day}: {error}") from None
    return setup, days


def take_snapshot(plan: ExperimentPlan, setup: RunSetup, days: Sequence[date], folder: Path) -> None:
    source, tickers = setup.source, tickers_of(plan)
    bars = source.bars(dict.fromkeys(tickers, days[0] - WARM_UP - timedelta(days=1)), days[-1])
    opening, closing = setup.calendar.close_of(days[0]), setup.calendar.close_of(days[-1])
    headlines = source.headlines(tickers, opening - NEWS_WINDOW, closing)
    filings = [filing for filing in source.filings(tickers, days[-1]) if filing.filed >= days[0] - FILINGS_NEEDED]
    companies = source.companies(tickers)
    # A temporary outage must not leave a permanent gap in every variant's data.
    for what in ("news", "filings"):
        if problem := source.problems.get(what):
            raise FundError(f"The {what} could not be fetched. {problem.rstrip('.')}. Try again later.")

    shutil.rmtree(folder, ignore_errors=True)  # a killed run may have left it half written
    (folder / "prices").mkdir(parents=True)
    histories = {ticker: list(history) for ticker, history in groupby(bars, attrgetter("ticker"))}
    for ticker in tickers:  # one with no bars has a file too, or it would be taken for a misspelling
        rows = map(attrgetter("day", *_BAR_COLUMNS[1:]), histories.get(ticker, ()))
        _write_csv(folder / "prices" / f"{ticker}.csv", _BAR_COLUMNS, rows)
    for name, kind, items in (("sectors.csv", Company, companies), ("fundamentals.csv", Filing, filings)):
        if items:
            _write_csv(folder / name, [field.name for field in fields(kind)], map(astuple, items))
    if headlines:
        keys = ("ticker", "published", "headline", "summary", "source")
        lines = (json.dumps(dict(zip(keys, astuple(item), strict=True)), default=str) + "\n" for item in headlines)
        (folder / "news.jsonl").write_text("".join(lines), encoding="utf-8")
    for name in (SIGNALS_FILE, "earnings.csv", "filings") if plan.base.data_folder.is_dir() else ():
        if own := FolderListing(plan.base.data_folder).find(name):
            shutil.copytree(own, folder / name) if own.is_dir() else shutil.copyfile(own, folder / name)
    for copy, notes in {notes_folder(v): v.settings.file.memory.notes for v in plan.variants}.items():
        _copy_notes(plan.base.home / notes, folder / copy)


def _copy_notes(notes: Path, copy: Path) -> None:
    names = note_names(notes)
    copy.mkdir()
    for name in names:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(notes / name, copy / name)


def _write_csv(path: Path, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(headings)
        writer.writerows([f"{cell:f}" if isinstance(cell, Decimal) else cell for cell in row] for row in rows)
