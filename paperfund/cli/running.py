"""Commands that run the cycle."""

import shlex
from contextlib import nullcontext
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paperfund.cli.options import HERE, Fund, Json, parse_budget, parse_day
from paperfund.cli.terminal import command, complain, money, note, plural, say
from paperfund.fund.errors import BadInput, FundError

if TYPE_CHECKING:
    from paperfund.fund.runs import Run
    from paperfund.graph.backtest import Backtest


def run(
    day: Annotated[str | None, typer.Option("--date", metavar="D", help="A past trading day to run.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Decide, but record only the spend.")] = False,
    fund: Fund = HERE,
    as_json: Json = False,
) -> None:
    """Run the cycle for the latest closed trading day, catching up any that were missed."""
    _run(fund, parse_day(day) if day else None, as_json, dry_run)


def resume(
    run_id: Annotated[str, typer.Argument(metavar="RUN_ID", help="The run's date.")],
    fund: Fund = HERE,
    as_json: Json = False,
) -> None:
    """Finish a run that was killed or failed. Nothing that it had done is done again."""
    from paperfund.cli.reading import find_run
    from paperfund.stores.record import read_record

    with read_record(fund) as record:
        day = find_run(record, run_id).day
    _run(fund, day, as_json)


def backtest(
    first: Annotated[str, typer.Option("--from", metavar="D", help="The first day.")],
    last: Annotated[str, typer.Option("--to", metavar="D", help="The last day.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Its folder.", show_default="in backtests/")] = None,
    budget: Annotated[
        float | None,
        typer.Option(metavar="N", help="Dollars for all of it.", show_default="budget_per_month"),
    ] = None,
    blind: Annotated[bool, typer.Option("--blind", help="Hide names, dates and price levels from the desk.")] = False,
    fund: Fund = HERE,
    as_json: Json = False,
) -> None:
    """Run the cycle over past days, into a folder of its own. Run it again to resume."""
    from paperfund.graph.backtest import Backtest, default_folder
    from paperfund.settings import load_settings

    start, end = parse_day(first), parse_day(last)
    whole = None if budget is None else parse_budget(budget)
    folder = out or default_folder(fund, start, end, blind)
    if folder.resolve() == fund.resolve():
        raise BadInput("A backtest needs a folder of its own. Choose another --out.")
    again = f"backtest --from {start} --to {end}" + (f" --out {shlex.quote(str(out))}" if out else "")
    settings = load_settings(fund)
    if blind:
        again, settings = f"{again} --blind", settings.changed({"desk": {"blind": True}}, "--blind")
    test = Backtest(settings, start, end, folder, whole)
    if test.wiring.settings.file.data.source == "yahoo":
        note("Yahoo keeps no old news: this backtest has only what the fund has stored, or you supply in news.jsonl.")
    finish_backtest(test, command(again, fund), as_json)
    note(f"Read it with `{command('status', folder)}` and `{command('show', folder)}`.")


def finish_backtest(test: "Backtest", again: str, as_json: bool) -> None:
    from paperfund.cli.progress import progress, stoppable
    from paperfund.cli.standing import print_standing
    from paperfund.gateway.budget import is_out_of_whole_budget
    from paperfund.settings import load_settings
    from paperfund.site.publishing import Publisher

    currency = test.wiring.settings.terms.mandate.currency
    with test.open() as context, stoppable(context):
        days = test.remaining(context.record)
        if days and test.wiring.routes:
            _show_estimate(test, days, context.record.calls.spend("", this_month=False).period_micros)
        failure = None
        with progress(len(days)) as advance:
            for ended in test.run(context):
                if ended.status == "failed":
                    failure = ended
                    break
                advance(f"{ended.run_id}  NAV {money(context.record.books.recent_navs(1)[0], currency)}")
        publisher = Publisher(test.folder, load_settings(test.folder).file.publish, {}, complain, lambda run: again)
        last = context.record.runs.last()
        front_page = publisher.publish(context, last) if last else None
        if failure:
            again += f" --budget {2 * test.budget + 1:g}" if is_out_of_whole_budget(failure.error) else ""
            raise FundError(f"{failure.run_id} failed. {failure.error}\nGo on from there with: {again}")
        print_standing(context.record, test.folder, as_json)
    if front_page:
        (note if as_json else say)(f"\nIts site is built. Open {front_page} in a browser.")


def _show_estimate(test: "Backtest", days: list[date], spent_micros: int) -> None:
    from paperfund.graph.estimate import day_cost_micros

    decisions = len(days[:: test.wiring.settings.terms.mandate.decide_every])
    estimate, left = decisions * day_cost_micros(test.wiring, days[0]) / 1e6, float(test.budget) - spent_micros / 1e6
    note(
        f"Estimated cost: about ${estimate:,.2f} for {plural(decisions, 'decision')}, with ${left:,.2f} of budget left."
    )
    if estimate > left:
        note("It is likely to stop at the budget. It can then be resumed with a larger --budget.")


def _run(fund: Path, day: date | None, as_json: bool, dry_run: bool = False) -> None:
    from paperfund.cli.meeting import print_day
    from paperfund.cli.progress import progress, stoppable
    from paperfund.graph.dry_run import open_dry_run
    from paperfund.graph.runner import run_day
    from paperfund.graph.wiring import Wiring
    from paperfund.settings import load_settings
    from paperfund.site.publishing import Publisher, alerting_on_refusal
    from paperfund.stores.record import read_record

    guard = partial(alerting_on_refusal, fund, complain) if day is None and not dry_run else nullcontext
    with guard():
        wiring = Wiring(load_settings(fund, keeping_the_book=not dry_run), day)
        day = day or wiring.latest_day()

    def again(failed: "Run") -> str:
        return command(f"resume {day}" if failed.day == day else f"run --date {day}", fund)

    publisher = Publisher(fund, wiring.settings.file.publish, wiring.secrets, complain, again)
    with read_record(fund) as record:
        done, last = record.runs.get(day.isoformat()), record.runs.last()
        if done and done.status == "completed":
            note(f"{day} is already completed, so it was not run again.")
            print_day(record, done, as_json)
        is_unstamped = done is not None and publisher.owes_timestamp(record, done, wiring.clock())
    if done and done.status == "completed":
        if done == last and not dry_run and (is_unstamped or publisher.is_behind(done)):  # as after a kill
            with wiring.open() as context:
                publisher.publish(context, done)
        return
    with guard():
        wiring.check(day, keeping_the_book=not dry_run)
    with open_dry_run(wiring) if dry_run else wiring.open() as context, stoppable(context):
        if not dry_run:
            context.publish = publisher.publish
            publisher.before_run(context.record)
        with progress() as advance:
            context.on_step = lambda current, step: advance(f"{current.run_id}  {step}")
            ended = run_day(context, day)
        print_day(context.record, ended, as_json)
    if dry_run:
        note("This was a dry run: no order was placed, and only its spend was recorded.")
        if ended.status == "failed":
            raise FundError(f"The dry run failed. {ended.error}")
    elif ended.status == "failed":
        raise FundError(f"{ended.run_id} failed. {ended.error}\nFinish it with: {again(ended)}")
    elif publisher.settings.site and not publisher.is_behind(ended):
        note(f"Its site is at {fund / publisher.settings.site / 'index.html'}.")
