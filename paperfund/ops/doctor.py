"""Checks everything that a run depends on, and says how to fix what is wrong."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from paperfund.fund.errors import BadInput, FundError
from paperfund.gateway.calls import CallKey, Prompt
from paperfund.gateway.errors import ModelError, ModelSetupError
from paperfund.gateway.gateway import Gateway
from paperfund.gateway.models import Model
from paperfund.gateway.output_schema import OutputSchema
from paperfund.gateway.providers.endpoint import resolve
from paperfund.graph.data.intake import WARM_UP
from paperfund.graph.data.sources import CONTACT_VARIABLE
from paperfund.graph.run_setup import RunSetup, require_members
from paperfund.graph.runner import check_fixed_settings
from paperfund.graph.start import check_start
from paperfund.ops.health import warnings
from paperfund.ops.init import sector_advice
from paperfund.ops.league.side_by_side import SharedData
from paperfund.ops.workflow import WORKFLOW_FILE, require_files_in_repository
from paperfund.settings.league import bad_tables, current_members
from paperfund.settings.loader import load_settings
from paperfund.stores.fund.record import read_record, write_record


@dataclass(frozen=True)
class Finding:
    subject: str
    level: Literal["ok", "warning", "problem"]
    message: str
    bad_input: bool = False


class _Pong(BaseModel):
    ready: bool


def run_checks(folder: Path, probe: bool) -> Iterator[Finding]:
    members, data = current_members(folder), SharedData()
    yield from (_problem("settings", error) for error in bad_tables(folder).values() if members)
    for member in members:
        yield from (replace(f, message=f"{member.name}: {f.message}") for f in _checks(member.folder, probe, data))
    if not members:
        yield from _checks(folder, probe, data)


def _checks(folder: Path, probe: bool, data: SharedData) -> Iterator[Finding]:
    try:
        setup = RunSetup(load_settings(folder))
        data.join(setup)
    except FundError as error:
        yield _problem("fund", error)
        return
    yield from _guarded("settings", _settings(setup))
    yield from _guarded("data", _data(setup))
    if not setup.routes:
        yield Finding("model", "ok", "none: rules fill every role")
    models = [model for route in setup.routes.values() for model in route]
    for model in (model for number, model in enumerate(models) if model not in models[:number]):
        yield from _guarded("model", _model(setup, model, probe))
    yield from _guarded("database", _database(setup))
    yield _tracing(setup)


def _guarded(subject: str, findings: Iterator[Finding]) -> Iterator[Finding]:
    try:
        yield from findings
    except (FundError, ModelError, ModelSetupError) as error:
        yield _problem(subject, error)


def _problem(subject: str, error: Exception) -> Finding:
    return Finding(subject, "problem", str(error), isinstance(error, BadInput | ModelSetupError))


def _settings(setup: RunSetup) -> Iterator[Finding]:
    settings, day = setup.settings, setup.latest_day()
    mandate = settings.terms.mandate
    dated = f" in {settings.file.fund.universe}, {len(mandate.on(day).universe)} of them members on {day}"
    yield Finding("settings", "ok", f"{len(mandate.universe)} stocks{dated if mandate.members else ''}")
    if (settings.home / WORKFLOW_FILE).exists():
        require_files_in_repository(settings.home, settings.file)


def _data(setup: RunSetup) -> Iterator[Finding]:
    mandate, latest, source = setup.settings.terms.mandate, setup.latest_day(), setup.source
    is_live = setup.settings.file.data.source in ("yahoo", "tiingo")
    if warning := setup.calendar.warning(latest):
        yield Finding("calendar", "warning", warning)
    if setup.fallback:
        setup.fallback.check([mandate.benchmark], latest)
    if is_live and CONTACT_VARIABLE not in setup.secrets:
        advice = f"The SEC asks who is calling: put {CONTACT_VARIABLE}=your-email in .env to turn it on."
        yield Finding("filings", "warning", f"Without filings the fundamentals analyst is skipped. {advice}")
    bars = source.bars(
        {mandate.benchmark: date.min if setup.settings.file.data.source == "files" else latest - WARM_UP}, latest
    )
    last = bars[-1].day if bars else latest
    require_members(mandate, last)
    mandate = mandate.on(last)
    source.check([*mandate.universe, mandate.benchmark], last)
    if setup.signal_reader:
        yield Finding("signals", "ok", ", ".join(metric.name for metric in setup.signal_reader.metrics))
        if unseen := setup.signal_reader.unwatched([*mandate.universe, mandate.benchmark])[1]:
            cure = "Add a stock to the universe, or put what is about the whole market under MACRO."
            yield Finding("signals", "warning", f"The desk sees no row for {', '.join(unseen[:10])}. {cure}")
    if last < latest:
        yield Finding("data", "warning", f"Prices end on {last}, so only days up to then can be run, with --date.")
    else:
        yield Finding("data", "ok", f"{source.name}, up to {last}")
    sectors = {company.ticker: company.sector for company in source.companies(mandate.universe)}
    if advice := sector_advice(setup.settings, mandate, sectors):
        yield Finding("data", "warning", advice)
    with read_record(setup.settings.folder) as record:
        has_begun = record.runs.last() is not None
    if not has_begun:
        check_start(mandate, source, last)


def _model(setup: RunSetup, model: Model, probe: bool) -> Iterator[Finding]:
    endpoint, section = resolve(model, setup.secrets), setup.settings.file.models
    endpoint.require_key()
    price = endpoint.price
    yield Finding("model", "ok", f"{model.name}, ${price.input:.2f} in and ${price.output:.2f} out per million tokens")
    if endpoint.max_output_tokens * price.output > section.budget().per_scope_micros:
        advice = "Raise it, or lower [models] max_output_tokens."
        raise BadInput(f"One reply of {model.name} could pass [models] budget_per_run. {advice}")
    if probe:
        with write_record(setup.settings.folder) as record:
            policy = replace(section.policy(), retries=0)
            gateway = Gateway({"probe": [model]}, policy, setup.budget, record.calls, setup.secrets)
            key = CallKey(f"probe {setup.clock():%Y-%m-%dT%H:%M:%S.%fZ}", "probe")
            gateway.ask(
                key, Prompt("This is a test of the connection.", "Say that you are ready."), OutputSchema(_Pong)
            )
        yield Finding("model", "ok", f"{model.name} answered")


def _database(setup: RunSetup) -> Iterator[Finding]:
    with read_record(setup.settings.folder) as record:
        record.database.check_integrity()
        if last := record.runs.last():
            check_fixed_settings(last, setup.settings.terms)
        spent = record.calls.spend("", this_month=True).period_micros / 1e6
        runs, cap = f"last run {last.run_id}" if last else "no runs yet", setup.budget.per_period_micros / 1e6
        limit = f"its ${cap:.2f} share of this month's budget" if setup.budget.is_share else f"this month's ${cap:.2f}"
        yield Finding("database", "ok", f"{runs}; ${spent:.2f} of {limit} spent")
        yield from (Finding("runs", "warning", warning) for warning in warnings(record))


def _tracing(setup: RunSetup) -> Finding:
    missing = [name for name in ("LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY") if name not in setup.secrets]
    if len(missing) == 1:
        return Finding("tracing", "warning", f"Langfuse is off, since {missing[0]} is not set.")
    return Finding("tracing", "ok", "off" if missing else "to Langfuse")
