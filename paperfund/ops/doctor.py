"""Checks everything that a run depends on, and says how to mend what is wrong."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.inputs import UNCLASSIFIED
from paperfund.gateway.calls import CallKey, Prompt
from paperfund.gateway.door import Gateway
from paperfund.gateway.endpoint import resolve
from paperfund.gateway.errors import ModelError, ModelSetupError
from paperfund.gateway.models import Model
from paperfund.gateway.shape import Shape
from paperfund.graph.intake import WARM_UP
from paperfund.graph.runner import check_fixed_settings
from paperfund.graph.sources import CONTACT_VARIABLE
from paperfund.graph.wiring import Wiring
from paperfund.ops.health import warnings
from paperfund.settings import load_settings
from paperfund.stores.record import read_record, write_record


@dataclass(frozen=True)
class Finding:
    subject: str
    level: Literal["ok", "warning", "problem"]
    message: str
    bad_input: bool = False


class _Pong(BaseModel):
    ready: bool


def examine(folder: Path, probe: bool) -> Iterator[Finding]:
    try:
        wiring = Wiring(load_settings(folder))
    except FundError as error:
        yield _problem("fund", error)
        return
    yield Finding("settings", "ok", f"{len(wiring.settings.terms.mandate.universe)} stocks")
    yield from _guarded("data", _data(wiring))
    if not wiring.routes:
        yield Finding("model", "ok", "none: rules fill every role")
    models = [model for route in wiring.routes.values() for model in route]
    for model in (model for number, model in enumerate(models) if model not in models[:number]):
        yield from _guarded("model", _model(wiring, model, probe))
    yield from _guarded("database", _database(wiring))
    yield _tracing(wiring)


def _guarded(subject: str, findings: Iterator[Finding]) -> Iterator[Finding]:
    try:
        yield from findings
    except (FundError, ModelError, ModelSetupError) as error:
        yield _problem(subject, error)


def _problem(subject: str, error: Exception) -> Finding:
    return Finding(subject, "problem", str(error), isinstance(error, BadInput | ModelSetupError))


def _data(wiring: Wiring) -> Iterator[Finding]:
    mandate, latest, source = wiring.settings.terms.mandate, wiring.latest_day(), wiring.source
    is_live = wiring.settings.file.data.source in ("yahoo", "tiingo")
    if warning := wiring.calendar.warning(latest):
        yield Finding("calendar", "warning", warning)
    if wiring.second:
        wiring.second.check([mandate.benchmark], latest)
    if is_live and CONTACT_VARIABLE not in wiring.secrets:
        advice = f"The SEC asks who is calling: put {CONTACT_VARIABLE}=your-email in .env to turn it on."
        yield Finding("filings", "warning", f"Without filings the fundamentals analyst is skipped. {advice}")
    bars = source.bars(
        {mandate.benchmark: date.min if wiring.settings.file.data.source == "files" else latest - WARM_UP}, latest
    )
    last = bars[-1].day if bars else latest
    mandate = mandate.on(last)
    source.check([*mandate.universe, mandate.benchmark], last)
    if wiring.signaller:
        yield Finding("signals", "ok", ", ".join(metric.name for metric in wiring.signaller.metrics))
        if unseen := wiring.signaller.unwatched([*mandate.universe, mandate.benchmark])[1]:
            cure = "Add a stock to the universe, or put what is about the whole market under MACRO."
            yield Finding("signals", "warning", f"The desk sees no row for {', '.join(unseen[:10])}. {cure}")
    if last < latest:
        yield Finding("data", "warning", f"Prices end on {last}, so only days up to then can be run, with --date.")
    else:
        yield Finding("data", "ok", f"{source.name}, up to {last}")
    known = {company.ticker for company in source.companies(mandate.universe) if company.sector != UNCLASSIFIED}
    if unknown := len(mandate.universe) - len(known):
        yield Finding("data", "warning", f"{unknown} stock(s) have no known sector. Name theirs in sectors.csv.")


def _model(wiring: Wiring, model: Model, probe: bool) -> Iterator[Finding]:
    endpoint, section = resolve(model, wiring.secrets), wiring.settings.file.models
    endpoint.require_key()
    price = endpoint.price
    yield Finding("model", "ok", f"{model.name}, ${price.input:.2f} in and ${price.output:.2f} out per million tokens")
    if endpoint.max_output_tokens * price.output > section.budget().per_scope_micros:
        raise BadInput(f"One reply of {model.name} could pass budget_per_run. Raise it, or lower max_output_tokens.")
    if probe:
        with write_record(wiring.settings.folder) as record:
            policy = replace(section.policy(), retries=0)
            gateway = Gateway({"probe": [model]}, policy, section.budget(), record.calls, wiring.secrets)
            key = CallKey(f"probe {wiring.clock():%Y-%m-%dT%H:%M:%S.%fZ}", "probe")
            gateway.ask(key, Prompt("This is a test of the connection.", "Say that you are ready."), Shape(_Pong))
        yield Finding("model", "ok", f"{model.name} answered")


def _database(wiring: Wiring) -> Iterator[Finding]:
    with read_record(wiring.settings.folder) as record:
        record.database.check_integrity()
        if last := record.runs.last():
            check_fixed_settings(last, wiring.settings.terms)
        spent = record.calls.spend("", this_month=True).period_micros / 1e6
        runs, cap = f"last run {last.run_id}" if last else "no runs yet", wiring.settings.file.models.budget_per_month
        yield Finding("database", "ok", f"{runs}; ${spent:.2f} of this month's ${cap:.2f} spent")
        yield from (Finding("runs", "warning", warning) for warning in warnings(record))


def _tracing(wiring: Wiring) -> Finding:
    missing = [name for name in ("LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY") if name not in wiring.secrets]
    if len(missing) == 1:
        return Finding("tracing", "warning", f"Langfuse is off, since {missing[0]} is not set.")
    return Finding("tracing", "ok", "off" if missing else "to Langfuse")
