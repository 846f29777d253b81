"""Prints the state of the fund."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from paperfund.cli.output.terminal import command, money, plural, print_json, say, spaced, table
from paperfund.fund.accounting.doubts import amount_in_doubt
from paperfund.fund.decisions.meeting import byline
from paperfund.fund.money import plain_amount, show_money, to_cents
from paperfund.fund.runs import DECIDE, Run
from paperfund.ops.health import warnings
from paperfund.scoring.training_cutoff import caveats, hindsight
from paperfund.stores.fund.journal import FundStatus, read_status
from paperfund.stores.fund.record import Record


def print_status(record: Record, folder: Path, as_json: bool) -> None:
    last, status = record.runs.last(), read_status(record)
    if as_json:
        print_json(_as_json(record, last, status))
    elif last:
        say(f"{last.terms.mandate.name} · {_kind(record, last)}", "bold")
        for caveat in caveats(hindsight(record), last.terms.mandate.blind):
            say(caveat, "yellow")
        if status:
            _print_book(record, status)
        say(f"\nLast run: {last.run_id}, {last.status}. {last.error}".strip(" "))
        if not last.digest:
            how = "the same backtest command" if record.flag("backtest") else command(f"resume {last.run_id}", folder)
            say(f"If it is not still going, finish it with: {how}")
    else:
        say(f"This fund has not run yet. Start it with: {command('run', folder)}")
    for warning in () if as_json else warnings(record):
        say(warning, "yellow")


def _kind(record: Record, last: Run) -> str:
    kind: str = "backtest, simulated" if record.flag("backtest") else last.mode
    day = record.runs.last_decision_day()
    if day and (author := record.steps.require(day.isoformat(), DECIDE).author):
        kind += " · decided by " + byline(author)
    return kind


def _print_book(record: Record, status: FundStatus) -> None:
    mandate, book = status.run.terms.mandate, status.book
    currency, nav = mandate.currency, book.nav
    gain = f"{nav / to_cents(mandate.capital) - 1:+.2%} since {record.runs.first_day()}"
    gain += f"; {mandate.benchmark} {record.books.valuations(last=1)[0].benchmark - 1:+.2%}"
    say(f"NAV {money(nav, currency)} on {status.run.day} ({gain})")
    say(f"Cash {money(book.cash, currency)} ({book.cash / nav:.1%}), {plural(len(book.positions), 'holding')}")
    if book.positions:
        say()
        rows = (
            (
                ticker + (" (stale)" if held.stale else ""),
                f"{held.shares:,}",
                show_money(held.average_cost, currency),
                show_money(held.mark, currency),
                money(held.value, currency),
                f"{held.value / nav:.1%}",
                money(held.value - held.cost, currency),
            )
            for ticker, held in sorted(book.positions.items(), key=lambda item: -item[1].value)
        )
        table(("Stock", ">Shares", ">Average cost", ">Price", ">Value", ">Weight", ">Gain"), rows)
    if status.waiting:
        say("\nWaiting orders", "bold")
        for order in status.waiting:
            say(f"  {order.side} {order.shares:,} {order.ticker} on {order.fill_on} ({spaced(order.reason)})")


def _as_json(record: Record, last: Run | None, status: FundStatus | None) -> dict[str, Any]:
    positions = status.book.positions if status else {}
    return {
        "name": last and last.terms.mandate.name,
        "backtest": bool(record.flag("backtest")),
        "blind": bool(last and last.terms.mandate.blind),
        "hindsight": hindsight(record),
        "halted": bool(record.flag("halted")),
        "warnings": warnings(record),
        "last_run": last and run_as_json(last),
        "date": status and status.run.day,
        "cash": status and plain_amount(status.book.cash),
        "nav": status and plain_amount(status.book.nav),
        "nav_in_doubt_by": status and plain_amount(amount_in_doubt(status.doubts)),
        "positions": [
            {"ticker": ticker, "shares": held.shares, "cost": plain_amount(held.cost)}
            | {"price": f"{held.mark:f}", "value": plain_amount(held.value), "stale": held.stale}
            for ticker, held in positions.items()
        ],
        "waiting_orders": [asdict(order) for order in status.waiting] if status else [],
    }


def run_as_json(run: Run) -> dict[str, Any]:
    return {name: getattr(run, name) for name in ("run_id", "status", "mode", "agenda", "error", "digest")}
