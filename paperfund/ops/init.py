"""Creates a new fund's folder, and works out how much of its capital the limits let it invest."""

import os
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from importlib.resources import files
from itertools import count
from math import ceil
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError

from paperfund.fund.decisions.meeting import RULES
from paperfund.fund.errors import BadInput
from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import UNCLASSIFIED
from paperfund.gateway.models import Model, is_local
from paperfund.gateway.providers.catalog import look_up
from paperfund.graph.data.sources import CONTACT_VARIABLE
from paperfund.market.files.folder import FolderListing
from paperfund.market.files.source import FileSource
from paperfund.settings.league import SETTINGS_FILE
from paperfund.settings.loader import Settings, load_secrets, load_settings, parse_settings
from paperfund.settings.sections import DEFAULT_MODEL, ModelEntry, ModelsSection
from paperfund.settings.variants import dotted

Choices = Mapping[str, Mapping[str, Any]]

_DEFAULT_STOCKS = {
    "Technology": "AAPL MSFT NVDA AVGO",
    "Communication": "GOOGL META VZ",
    "Consumer discretionary": "AMZN HD MCD",
    "Consumer staples": "WMT PG KO",
    "Financials": "JPM V GS",
    "Health care": "LLY JNJ UNH",
    "Industrials": "CAT GE UNP",
    "Energy": "XOM CVX",
    "Materials": "LIN SHW",
    "Utilities": "NEE DUK",
    "Real estate": "PLD AMT",
}
_DEFAULT_SECTORS = {ticker: sector for sector, tickers in _DEFAULT_STOCKS.items() for ticker in tickers.split()}
_LOCAL_MODEL_SETTINGS: Choices = {
    "desk": {"shortlist": 8},
    "models": {"concurrency": 1, "timeout": 900, "max_output_tokens": 2000, "context_window": 16384},
}
_LEAST_BUDGET = Decimal("0.25")  # times the default; leaves room for a costlier auditor or fallback
_MOST_NAMED = 10
_NEED_FILINGS = ("value", "quality")
_PRIVATE = (".env", "fund.db*", "fund.lock", "backtests/", "memory/", "public/", "research/")


@dataclass(frozen=True)
class Capacity:
    """How much of the capital the limits let a universe invest."""

    share: Decimal
    days: int
    limited_by: str


def starting_choices(
    folder: Path, tickers: list[str], model: str | None, data: Path | None, benchmark: str | None
) -> Choices:
    fund: dict[str, Any] = {"universe": [ticker.upper() for ticker in tickers or _DEFAULT_SECTORS]}
    choices: dict[str, dict[str, Any]] = {"fund": fund | ({"benchmark": benchmark.upper()} if benchmark else {})}
    if model:
        choices["models"] = {"default": model} | _budgets(model)
    if data:
        if not (data / "prices").is_dir():
            raise BadInput(f"{data} has no prices folder. Pass the folder that holds prices/<TICKER>.csv.")
        is_elsewhere = data.is_absolute() and not data.resolve().is_relative_to(folder.resolve())
        path = data if is_elsewhere else Path(os.path.relpath(data.resolve(), folder.resolve()))
        choices["data"] = {"source": "files", "path": path.as_posix()}
        if not tickers:
            found = {file.stem.upper() for file in (data / "prices").glob("*.csv")}
            choices["fund"]["universe"] = sorted(found - {(benchmark or Mandate.benchmark).upper()})
    return choices


def with_strategy(choices: Choices, name: str) -> Choices:
    ready_made = tomllib.loads(_template("strategies.toml"))
    if name.lower() not in ready_made:
        raise BadInput(f"--strategy must be one of {', '.join(ready_made)}. Write any other in fund.toml afterwards.")
    return {**choices, "fund": {**choices["fund"], "strategy": ready_made[name.lower()]}}


def with_holdings(choices: Choices, weights: Mapping[str, Decimal]) -> Choices:
    universe = list(dict.fromkeys([*choices["fund"]["universe"], *weights]))
    start = {ticker: float(weight) for ticker, weight in weights.items()}
    return {**choices, "fund": {**choices["fund"], "universe": universe, "start_with": start}}


def with_league(choices: Choices, models: Sequence[str]) -> Choices:
    """A table for each model, named after it. The month's budget is the sum of what each would have alone."""
    if list(models) in ([], [RULES]):
        raise BadInput('--league needs a model, or several with commas between, as in "provider/model,provider/other".')
    tables, defaults, monthly = {}, ModelsSection(), 0.0
    for model in models:
        try:
            ModelEntry(name=model)
        except ValidationError:
            raise BadInput(
                f'--league has {model!r}. Write "provider/model", such as {DEFAULT_MODEL}, or "rules".'
            ) from None
        stem = (
            re.sub(r"[^a-z0-9]+", "-", model.rpartition("/")[2].lower().removeprefix("claude-")).strip("-")[:36]
            or "member"
        )
        name = next(name for number in count(1) if (name := stem + f"-{number}" * (number > 1)) not in tables)
        budgets = _budgets(model)
        monthly += budgets.pop("budget_per_month", float(defaults.budget_per_month)) * (
            model != RULES and not is_local(model)
        )
        local = _LOCAL_MODEL_SETTINGS if is_local(model) else {}
        tables[name] = {**local, "models": {"default": model, **budgets, **local.get("models", {})}}
    shared = {"default": models[0], "budget_per_month": round(monthly, 2)}
    return {**choices, "fund": {**choices["fund"], "name": "My league"}, "models": shared, "league": tables}


def _budgets(model: str) -> dict[str, float]:
    """The default budgets, scaled by this model's price relative to the default model's."""
    usual, price = (look_up(Model(name)).price for name in (DEFAULT_MODEL, model))
    if not (usual and price):
        return {}
    scale, defaults = max(price.input / usual.input, price.output / usual.output, _LEAST_BUDGET), ModelsSection()
    return {name: float(round(getattr(defaults, name) * scale, 2)) for name in ("budget_per_run", "budget_per_month")}


def create_fund(folder: Path, choices: Choices) -> Settings:
    """`choices` are values by section and key; the rest are the commented defaults."""
    path = folder / SETTINGS_FILE
    if path.exists():
        raise BadInput(f"{path} already exists. Edit it, or choose another folder.")
    document = tomlkit.parse(_template(SETTINGS_FILE))
    local = is_local(choices.get("models", {}).get("default", "")) and "league" not in choices
    league, choices = choices.get("league", {}), {name: choices[name] for name in choices if name != "league"}
    for section, values in (*(_LOCAL_MODEL_SETTINGS.items() if local else ()), *choices.items()):
        for key, value in values.items():
            document.setdefault(section, tomlkit.table())[key] = _toml_value(value)
    text = tomlkit.dumps(document) + _league_tables(league)
    parse_settings(text, "The new fund")
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    ignore_private_files(folder)
    return load_settings(folder)


def inspect_data(data: Path, choices: Choices, required: bool) -> tuple[dict[str, str], date | None]:
    """The known sectors and the benchmark's last day. It reads the files before anything is written."""
    source, fund, last_day = FileSource(data, Mandate.currency), choices["fund"], None
    # Yahoo gives the sectors at the first run. Until then, assume that each unknown stock has a sector to itself.
    assumed = {} if required else {ticker: _DEFAULT_SECTORS.get(ticker, ticker) for ticker in fund["universe"]}
    if not data.is_dir():
        return assumed, None
    if required:
        benchmark = fund.get("benchmark", Mandate.benchmark)
        bars = source.bars({benchmark: date.min}, date.max)
        last_day = bars[-1].day if bars else None
        source.check([*fund["universe"], benchmark], last_day or date.min)
    companies = source.companies(fund["universe"])
    return assumed | {each.ticker: each.sector for each in companies if each.sector != UNCLASSIFIED}, last_day


def capacity(mandate: Mandate, sectors: Mapping[str, str]) -> Capacity:
    limits = mandate.limits
    sizes = Counter(sectors.get(ticker, UNCLASSIFIED) for ticker in mandate.universe).values()
    ceilings = {
        "min_cash": 1 - limits.min_cash,
        "max_position": len(mandate.universe) * limits.max_position,
        "max_sector": sum((min(size * limits.max_position, limits.max_sector) for size in sizes), Decimal(0)),
    }
    rule = min(ceilings, key=ceilings.__getitem__)
    decisions = ceil(ceilings[rule] / limits.max_turnover)
    return Capacity(ceilings[rule], 1 + (decisions - 1) * mandate.decide_every, rule)


def sector_advice(settings: Settings, mandate: Mandate, sectors: Mapping[str, str]) -> str:
    """What stocks with no sector cost the fund, and how to mend it. Empty if there are none."""
    if not (unknown := [ticker for ticker in mandate.universe if sectors.get(ticker, UNCLASSIFIED) == UNCLASSIFIED]):
        return ""
    named = ", ".join(unknown[:_MOST_NAMED]) + (
        f" and {len(unknown) - _MOST_NAMED} more" * (len(unknown) > _MOST_NAMED)
    )
    share = capacity(mandate, sectors).share
    is_capped = share < capacity(mandate, {**sectors, **{ticker: ticker for ticker in unknown}}).share
    cost = f", so the fund can invest only {share:.0%} of its capital" if is_capped else ""
    way_out = " Or, to do without a sector limit, set max_sector = 1 under [limits]." if is_capped else ""
    return (
        f"No sector is known for {named}. Such stocks share one limit of {mandate.limits.max_sector:.0%}{cost}. "
        f"List them in {os.path.normpath(settings.data_folder / 'sectors.csv')}, "
        f"under the heading ticker,sector, as in XOM,Energy.{way_out}"
    )


def strategy_advice(settings: Settings, name: str) -> str:
    """Why a new fund could not follow that ready-made strategy. Empty if it can."""
    if not settings.file.models.route("manager"):
        return "The rules desk follows its own trend rule, and reads no strategy. Name a model under [models]."
    data = settings.data_folder
    if name.lower() not in _NEED_FILINGS or (data.is_dir() and FolderListing(data).find_data("fundamentals")):
        return ""
    cure = f"add {os.path.normpath(data / 'fundamentals.csv')}"
    if settings.file.data.source != "files":
        if CONTACT_VARIABLE in load_secrets(settings.folder):
            return ""
        cure = f"put {CONTACT_VARIABLE}=your-email in {settings.folder / '.env'}"
    return f"This strategy buys nothing without company filings: {cure}."


def _template(name: str) -> str:
    return files("paperfund.ops").joinpath("templates", name).read_text(encoding="utf-8")


def _league_tables(league: Mapping[str, Any]) -> str:
    lines = [
        "",
        "# Each table is a member: a fund with the settings above and these changes. All share budget_per_month.",
    ]
    for name, overrides in league.items():
        lines += [
            f"[league.{name}]",
            *(f"{key} = {tomlkit.item(value).as_string()}" for key, value in dotted(overrides)),
            "",
        ]
    return "\n".join(lines) if league else ""


def _toml_value(value: object) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table
    return _toml_array(value) if isinstance(value, list) else value


def _toml_array(items: Iterable[str]) -> Any:
    quoted = [tomlkit.string(item).as_string() for item in items]
    lines = [", ".join(quoted[start : start + 10]) for start in range(0, len(quoted), 10)]
    return tomlkit.array(f"[{''.join(lines)}]" if len(lines) < 2 else "[\n    " + ",\n    ".join(lines) + ",\n]")


def ignore_private_files(folder: Path) -> None:
    path = folder / ".gitignore"
    present = path.read_bytes() if path.exists() else b""
    if missing := [line.encode() for line in _PRIVATE if line.encode() not in present.splitlines()]:
        path.write_bytes(b"\n".join([*present.splitlines(), *missing, b""]))
