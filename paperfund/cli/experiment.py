"""`paperfund experiment`."""

import os
import shlex
from dataclasses import asdict
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paperfund.cli.options import Json
from paperfund.cli.output.terminal import complain, note, paragraph, plural, print_json, say, table, text
from paperfund.fund.errors import BadInput, FundError

if TYPE_CHECKING:
    from paperfund.experiments.experiment import Experiment
    from paperfund.experiments.report import ExperimentReport
    from paperfund.experiments.trial import Trial, TrialStatus

_USUAL_WORKERS = 4  # each has its own `concurrency` of calls, and providers limit their rate


def experiment(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The experiment, in TOML.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Its folder.", show_default="in experiments/, beside FILE")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=61, help="Local processes.", show_default="a core each, to 4")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    estimate: Annotated[bool, typer.Option("--estimate", help="Show the likely cost, and spend nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Backtest variants of a fund on the same data, under one budget, and compare them. Run it again to resume."""
    from paperfund.experiments.experiment import open_experiment
    from paperfund.experiments.plan import read_plan
    from paperfund.experiments.report import build_report
    from paperfund.experiments.runner import OpenExecutor, dask_executor, local_executor, run_experiment
    from paperfund.site.experiment import write_report_page

    if workers and scheduler is not None:
        raise BadInput("--workers is for local processes, and --scheduler for a cluster. Give only one.")
    plan, folder = read_plan(file), out or file.parent / "experiments" / file.stem
    open_executor: OpenExecutor = partial(local_executor, workers or min(os.cpu_count() or 1, _USUAL_WORKERS))
    if scheduler is not None:
        open_executor = partial(dask_executor, scheduler, note)
        with dask_executor(scheduler, lambda warning: None):
            note("The cluster answers. Its workers need paperfund, the fund's folder and this one, and the keys.")
    with open_experiment(plan, folder) as opened:
        if plan.base.file.data.source == "yahoo":
            note("Yahoo keeps no old news: the snapshot has only what the fund has stored, or is in news.jsonl.")
        _show_estimate(opened, as_json and estimate)
        if estimate:
            return
        report = build_report(opened, run_experiment(opened, open_executor, _show_ending))
        page = write_report_page(report, folder)
    if as_json:
        print_json(asdict(report))
    else:
        _print_report(report)
    note(f"\nThe report is also in {page}. Each backtest is a fund of its own, as in:")
    note(f"paperfund status --fund {shlex.quote(str(folder / report.variants[0].repeats[0].folder))}")
    if unfinished := [f"{v.name} ({v.status})" for v in report.variants if v.status != "completed"]:
        raise FundError(f"Not finished: {', '.join(unfinished)}. Mend the cause, and run the same command again.")


def _show_estimate(opened: "Experiment", as_json: bool) -> None:
    from paperfund.experiments.budget import spent_micros
    from paperfund.fund.money import from_micros

    plan = opened.plan
    costs = {
        variant.name: from_micros(sum(map(opened.estimate_micros, opened.trials(variant))))
        for variant in plan.variants
        if opened.day_costs[variant.name] is not None
    }
    whole = sum(costs.values(), Decimal(0))
    left = max(plan.budget - from_micros(spent_micros(opened)), Decimal(0))
    each = {variant.name: costs.get(variant.name) for variant in plan.variants}
    if as_json:
        print_json({"estimate": whole, "budget_left": left, "variants": each})
    backtests = plural(len(plan.variants) * plan.repeats, "backtest")
    note(f"Estimated cost: about ${whole:,.2f} to finish {backtests}, with ${left:,.2f} of budget left.")
    if whole or len(costs) < len(each):
        for name, cost in each.items():
            note(f"  {name}: {'cannot be priced' if cost is None else f'${cost:,.2f}'}")
    if whole > left:
        note("It is likely to stop at the budget. It can then be resumed with a larger `budget`.")


def _show_ending(trial: "Trial", ending: "TrialStatus") -> None:
    if ending.status == "completed":
        note(f"{trial.name} is done.")
    else:
        complain(f"{trial.name} {ending.status}: {ending.error}")


def _print_report(report: "ExperimentReport") -> None:
    from paperfund.experiments.report_sections import sections, summary

    say(report.name, "bold")
    say(summary(report), "dim")
    for section in sections(report):
        say(f"\n{section.title}", "bold")
        if section.rows:
            table(section.headings, section.rows)
        for remark in section.notes:
            paragraph(text(remark, "dim"))
