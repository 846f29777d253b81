"""`paperfund backtest`."""

import shlex
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paperfund.cli.options import HERE, Fund, Json, parse_budget, parse_day
from paperfund.cli.output.terminal import command, complain, money, note, plural, say
from paperfund.fund.errors import BadInput, FundError

if TYPE_CHECKING:
    from paperfund.graph.backtest import Backtest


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
    from paperfund.settings.loader import load_settings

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
    if test.setup.settings.file.data.source == "yahoo":
        note("Yahoo keeps no old news: this backtest has only what the fund has stored, or you supply in news.jsonl.")
    finish_backtest(test, command(again, fund), as_json)
    note(f"Read it with `{command('status', folder)}` and `{command('show', folder)}`.")


def finish_backtest(test: "Backtest", again: str, as_json: bool) -> None:
    from paperfund.cli.output.progress import progress, stoppable
    from paperfund.cli.output.status import print_status
    from paperfund.gateway.budget import exceeded_total_budget
    from paperfund.settings.loader import load_settings
    from paperfund.site.publisher import Publisher

    currency = test.setup.settings.terms.mandate.currency
    with test.open() as context, stoppable(context):
        days = test.remaining(context.record)
        if days and test.setup.routes:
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
            again += f" --budget {2 * test.budget + 1:g}" if exceeded_total_budget(failure.error) else ""
            raise FundError(f"{failure.run_id} failed. {failure.error}\nGo on from there with: {again}")
        print_status(context.record, test.folder, as_json)
    if front_page:
        (note if as_json else say)(f"\nIts site is built. Open {front_page} in a browser.")


def _show_estimate(test: "Backtest", days: list[date], spent_micros: int) -> None:
    from paperfund.graph.estimate import day_cost_micros

    decisions = len(days[:: test.setup.settings.terms.mandate.decide_every])
    estimate, left = decisions * day_cost_micros(test.setup, days[0]) / 1e6, float(test.budget) - spent_micros / 1e6
    note(
        f"Estimated cost: about ${estimate:,.2f} for {plural(decisions, 'decision')}, with ${left:,.2f} of budget left."
    )
    if estimate > left:
        note("It is likely to stop at the budget. It can then be resumed with a larger --budget.")
