"""`paperfund init`."""

import os
from dataclasses import asdict, dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from paperfund.cli.options import HERE, Json
from paperfund.cli.output.terminal import command, plural, print_json, say
from paperfund.cli.portfolio import DateOrder
from paperfund.fund.errors import BadInput

if TYPE_CHECKING:
    from paperfund.ops.init import Capacity
    from paperfund.settings.loader import Settings


@dataclass(frozen=True)
class _Options:
    """Those that shape a new fund."""

    tickers: list[str] | None = None
    model: str | None = None
    data: Path | None = None
    benchmark: str | None = None
    holdings: list[str] | None = None
    date_order: str | None = None
    strategy: str | None = None
    league: list[str] | None = None


@dataclass(frozen=True)
class _NewFund:
    settings: "Settings"
    last_day: date | None  # of its price files
    room: "Capacity"
    warnings: list[str]
    faults: list[str]  # for which the first run would refuse its start


class InitCommand(TyperCommand):
    """Lets `--tickers` and `--league` take several words, which Typer does not support."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        joined: list[str] = []
        for word in args:
            is_ticker = joined[-2:-1] == ["--tickers"] and "/" not in word
            is_model = joined[-2:-1] == ["--league"] and joined[-1].endswith(",")
            if (is_ticker or is_model) and not word.startswith("-"):
                joined[-1] += f",{word}"
            else:
                joined.append(word)
        return super().parse_args(ctx, joined)


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Its folder.", show_default="this one")] = HERE,
    tickers: Annotated[list[str] | None, typer.Option(metavar="A,B,…", help="The stocks that it may hold.")] = None,
    model: Annotated[str | None, typer.Option(metavar="M", help='"provider/model", or "rules".')] = None,
    league: Annotated[
        list[str] | None, typer.Option(metavar="M,M,…", help="Make a league, with a member for each model.")
    ] = None,
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="Use DIR/prices/*.csv, not Yahoo.")] = None,
    benchmark: Annotated[str | None, typer.Option(metavar="TICKER", help="What to judge it against.")] = None,
    strategy: Annotated[
        str | None, typer.Option(metavar="NAME", help="A ready-made style: trend, value, quality or defensive.")
    ] = None,
    holdings: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Start with this portfolio's weights. Can be repeated.")
    ] = None,
    date_order: DateOrder = None,
    github: Annotated[bool, typer.Option("--github", help="Add the GitHub Actions workflow that runs it.")] = False,
    from_git: Annotated[
        str | None, typer.Option(metavar="URL[@COMMIT]", help="Where the workflow installs paperfund from.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Make a new fund: a folder with a commented fund.toml."""
    from paperfund.cli.output.github_steps import describe_github_steps
    from paperfund.ops.init import ignore_private_files
    from paperfund.ops.workflow import (
        WORKFLOW_FILE,
        fill_in_addresses,
        find_pin,
        require_in_repository,
        require_no_workflow,
        write_workflow,
    )
    from paperfund.settings.league import SETTINGS_FILE
    from paperfund.settings.loader import load_settings
    from paperfund.stores.fund.record import utc_now

    options = _Options(tickers or None, model, data, benchmark, holdings or None, date_order, strategy, league or None)
    _check_combination(options, github, from_git)
    if github and data:  # before anything is written
        require_in_repository(folder, os.path.relpath(data.resolve(), folder.resolve()), "the data", "[data] path")
    if pin := find_pin(from_git) if github else None:
        require_no_workflow(folder)
    report: dict[str, object] = {"folder": folder}
    last_day = None
    if pin and (folder / SETTINGS_FILE).exists() and options == _Options():
        settings = load_settings(folder)
        ignore_private_files(folder)
    else:
        new = _make_fund(folder, options)
        settings, last_day, room = new.settings, new.last_day, new.room
        report |= {"universe": settings.terms.mandate.universe, "investable": room.share, "days": room.days}
        report |= {
            "start_with": settings.file.fund.start_with,
            "league": list(settings.file.league),
            "warnings": [*new.warnings, *new.faults],
        }
        if not as_json:
            _describe_fund(new, options)
    if pin:
        write_workflow(settings, pin, utc_now().date())
        settings = fill_in_addresses(settings)
        report |= {"workflow": folder / WORKFLOW_FILE, "installs": asdict(pin) if pin.address else None}
    if as_json:
        print_json(report)
    elif pin:
        describe_github_steps(settings, pin)
    else:
        _describe_next_steps(settings, last_day)


def _check_combination(options: _Options, github: bool, from_git: str | None) -> None:
    if from_git and not github:
        raise BadInput("--from-git is for the workflow. Add --github, or leave it out.")
    if options.date_order and not options.holdings:
        raise BadInput("--date-order is for a portfolio's file. Add --holdings FILE, or leave it out.")
    if options.league and options.model:
        raise BadInput("--league names every member's model. Add this one to it, and leave out --model.")


def _make_fund(folder: Path, options: _Options) -> _NewFund:
    from paperfund.guardrails.risk.start import broken_limits
    from paperfund.ops.init import (
        capacity,
        create_fund,
        inspect_data,
        sector_advice,
        starting_choices,
        strategy_advice,
        with_holdings,
        with_league,
        with_strategy,
    )

    universe, data = " ".join(options.tickers or []).replace(",", " ").split(), options.data
    choices, warnings = starting_choices(folder, universe, options.model, data, options.benchmark), list[str]()
    if options.league:
        choices = with_league(choices, " ".join(options.league).replace(",", " ").split())
    if options.strategy:
        choices = with_strategy(choices, options.strategy)
    if options.holdings:
        from paperfund.ops.holdings import read_start

        start = read_start(options.holdings, folder, data, options.date_order)
        choices, warnings = with_holdings(choices, start.weights), list(start.warnings)
    sectors, last_day = inspect_data(data or folder / "data", choices, required=bool(data))
    settings = create_fund(folder, choices)
    mandate = settings.terms.mandate
    if advice := sector_advice(settings, mandate, sectors):
        warnings.append(advice)
    if options.strategy and (advice := strategy_advice(settings, options.strategy)):
        warnings.append(advice)
    return _NewFund(settings, last_day, capacity(mandate, sectors), warnings, list(broken_limits(mandate, sectors)))


def _describe_fund(new: _NewFund, options: _Options) -> None:
    from paperfund.settings.league import current_members

    mandate, room = new.settings.terms.mandate, new.room
    say(f"Wrote {new.settings.folder / 'fund.toml'}.", "bold")
    pace = "" if mandate.start_with else f", over at least {plural(room.days, 'trading day')}"
    say(
        f"With {plural(len(mandate.universe), 'stock')}, the limits let it invest up to {room.share:.0%} "
        f"of its capital ({room.limited_by} binds){pace}."
    )
    if members := current_members(new.settings.folder):
        budget = new.settings.file.models.budget_per_month
        say(f"Its league is {', '.join(member.name for member in members)}. They share ${budget:,.2f} a month.")
    if (options.tickers or options.holdings) and not new.last_day:
        say("That is if their sectors differ enough; `paperfund doctor` looks them up.")
    if room.limited_by == "max_position":
        say("To invest more, add stocks or raise max_position.")
    if start := dict(mandate.start_with):
        say(
            f"It starts with {plural(len(start), 'holding')} of yours, for {sum(start.values()):.1%} of its capital. "
            "Their weights are published with the fund; no amount was copied."
        )
    for warning in new.warnings:
        say(warning, "yellow")
    if new.faults:
        say("\nThe start does not fit the limits. Change fund.toml, or the first run will be refused:", "yellow")
        for fault in new.faults:
            say(f"  {fault}", "yellow")


def _describe_next_steps(settings: "Settings", last_day: date | None) -> None:
    from paperfund.ops.workflow import funds_of, model_keys
    from paperfund.settings.loader import load_secrets

    folder, steps = settings.folder, []
    for variable in sorted({*model_keys(funds_of(settings))} - {*load_secrets(folder)}):
        steps.append(f"Put {variable}=your-key in {folder / '.env'}, or set it in the environment.")
    if settings.file.data.source == "yahoo":
        steps.append(f"For company filings from the SEC, add SEC_CONTACT=your-email to {folder / '.env'}.")
    if not settings.file.fund.strategy:
        steps.append("Describe your style under `strategy` in fund.toml, if you have one.")
    steps.append(f"{command('doctor', folder)}   # checks it all, and spends nothing")
    if last_day:
        week = f"backtest --from {last_day - timedelta(days=6)} --to {last_day}"
        steps.append(f"{command(week, folder)}   # a trial, in a folder of its own")
    steps.append(command(f"run --date {last_day}" if last_day else "run", folder))
    say("\nNext", "bold")
    for number, step in enumerate(steps, start=1):
        say(f"  {number}. {step}")
