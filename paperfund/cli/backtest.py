"""`paperfund backtest`."""

import shlex
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paperfund.cli.options import HERE, FundOrLeague, Json, parse_budget, parse_day
from paperfund.cli.output.terminal import command, complain, money, note, plural, say
from paperfund.fund.errors import BadInput, FundError

if TYPE_CHECKING:
    from paperfund.graph.backtest import Backtest
    from paperfund.ops.league.backtest import LeagueBacktest


def backtest(
    first: Annotated[str, typer.Option("--from", metavar="D", help="The first day.")],
    last: Annotated[str, typer.Option("--to", metavar="D", help="The last day.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Its folder.", show_default="in backtests/")] = None,
    budget: Annotated[
        float | None,
        typer.Option(metavar="N", help="Dollars for all of it.", show_default="budget_per_month"),
    ] = None,
    blind: Annotated[bool, typer.Option("--blind", help="Hide names, dates and price levels from the desk.")] = False,
    fund: FundOrLeague = HERE,
    as_json: Json = False,
) -> None:
    """Run the cycle over past days, into a folder of its own. Run it again to resume."""
    from paperfund.graph.backtest import Backtest, default_folder
    from paperfund.ops.league.backtest import LeagueBacktest
    from paperfund.settings.loader import load_settings

    start, end = parse_day(first), parse_day(last)
    whole = None if budget is None else parse_budget(budget)
    folder = out or default_folder(fund, start, end, blind)
    if folder.resolve() == fund.resolve():
        raise BadInput("A backtest needs a folder of its own. Choose another --out.")
    again = f"backtest --from {start} --to {end}" + (f" --out {shlex.quote(str(out))}" if out else "")
    settings, again = load_settings(fund), command(again + " --blind" * blind, fund)
    if settings.file.data.source == "yahoo":
        note("Yahoo keeps no old news: this backtest has only what the fund has stored, or you supply in news.jsonl.")
    if settings.file.league:
        _finish_league_backtest(LeagueBacktest(fund, start, end, folder, whole, blind), again, as_json)
        note(f"Read it with `{command('league', folder)}`.")
        return
    settings = settings.changed({"desk": {"blind": True}}, "--blind") if blind else settings
    finish_backtest(Backtest(settings, start, end, folder, whole), again, as_json)
    note(f"Read it with `{command('status', folder)}` and `{command('show', folder)}`.")


def finish_backtest(test: "Backtest", again: str, as_json: bool, *, is_paid: bool = True) -> None:
    from paperfund.cli.output.progress import progress, stoppable
    from paperfund.cli.output.status import print_status
    from paperfund.gateway.budget import exceeded_total_budget
    from paperfund.settings.loader import load_settings
    from paperfund.site.publisher import Publisher

    currency = test.setup.settings.terms.mandate.currency
    with test.open() as context, stoppable(context):
        days = test.remaining(context.record)
        if days and test.setup.routes and is_paid:
            _show_estimate(test, days, context.record.calls.spend("", this_month=False).period_micros)
        failure = None
        with progress(len(days)) as advance:
            for ended in test.run(context):
                if ended.status == "failed":
                    failure = ended
                    break
                valuation = context.record.books.valuation(ended.run_id)
                advance(f"{ended.run_id}  NAV {money(valuation.nav if valuation else 0, currency)}")
        publisher = Publisher(test.folder, load_settings(test.folder).file.publish, {}, complain, lambda run: again)
        last = context.record.runs.last()
        front_page = publisher.publish(context, last) if last else None
        if failure:
            again += f" --budget {2 * test.budget + 1:g}" if exceeded_total_budget(failure.error) else ""
            raise FundError(f"{failure.run_id} failed. {failure.error}\nGo on from there with: {again}")
        print_status(context.record, test.folder, as_json)
    if front_page:
        (note if as_json else say)(f"\nIts site is built. Open {front_page} in a browser.")


def _finish_league_backtest(league: "LeagueBacktest", again: str, as_json: bool) -> None:
    from paperfund.cli.output.league import print_league, raise_member_errors
    from paperfund.cli.output.progress import progress, stoppable
    from paperfund.gateway.budget import exceeded_total_budget
    from paperfund.site.publisher import Publisher, publish_league

    with league.open() as contexts, stoppable(*contexts.values()):
        remaining = {name: league.tests[name].remaining(context.record) for name, context in contexts.items()}
        for name, days in remaining.items():
            if days and league.tests[name].setup.routes:
                spent = contexts[name].record.calls.spend("", this_month=False).period_micros
                _show_estimate(league.tests[name], days, spent, f"{name}: ")
        with progress(sum(map(len, remaining.values()))) as advance:
            ended = league.run(contexts, lambda name, run: advance(f"{name}  {run.run_id}"))
        for name, last in ended.items():
            test = league.tests[name]
            Publisher(test.folder, test.setup.settings.file.publish, {}, complain, str).publish(contexts[name], last)
    if ended:
        is_stopped = any(context.stopping.is_set() for context in contexts.values())
        front_page = None if is_stopped else publish_league(league.folder, complain)
        print_league(league.folder, as_json)
        if front_page:
            note(f"Its site is built. Open {front_page} in a browser.")
    failed = {name: FundError(f"{run.run_id} failed. {run.error}") for name, run in ended.items() if not run.digest}
    if any(exceeded_total_budget(str(error)) for error in failed.values()):
        again += f" --budget {2 * league.budget + 1:.0f}"
    raise_member_errors(league.errors | failed, f"Go on from there with: {again}" if failed else "")


def _show_estimate(test: "Backtest", days: list[date], spent_micros: int, whose: str = "") -> None:
    from paperfund.graph.estimate import day_cost_micros

    decisions = len(days[:: test.setup.settings.terms.mandate.decide_every])
    estimate, left = decisions * day_cost_micros(test.setup, days[0]) / 1e6, float(test.budget) - spent_micros / 1e6
    cost = f"about ${estimate:,.2f} for {plural(decisions, 'decision')}"
    note(f"{whose}Estimated cost: {cost}, with ${left:,.2f} of budget left.")
    if estimate > left:
        note("It is likely to stop at the budget. It can then be resumed with a larger --budget.")
