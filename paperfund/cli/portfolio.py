"""`paperfund portfolio`."""

from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from paperfund.cli.options import HERE, Json, fund_if_any
from paperfund.cli.output.terminal import note, print_json, say, table
from paperfund.fund.money import show_money
from paperfund.household.portfolio.base import Account, Holding, Snapshot

PricesFolder = Annotated[
    Path | None, typer.Option("--prices", metavar="DIR", help="Take prices from these files, and not from Yahoo.")
]
WithoutPrices = Annotated[bool, typer.Option("--no-prices", help="Look nothing up, and show holdings at cost.")]
BaseCurrency = Annotated[str | None, typer.Option("--currency", metavar="C", help="The currency of a file's totals.")]

DateOrder = Annotated[
    Literal["dmy", "mdy"] | None, typer.Option("--date-order", help="How to read a file's dates such as 03/04/2024.")
]

_UNKNOWN = "unknown"
_LONGEST_TICKER = 20


def portfolio(
    where: Annotated[
        list[str], typer.Argument(metavar="FILE_OR_URL...", help="Your broker's or Ghostfolio's files, or its URL.")
    ],
    prices: PricesFolder = None,
    no_prices: WithoutPrices = False,
    currency: BaseCurrency = None,
    date_order: DateOrder = None,
    fund: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Use this fund's market source.", show_default="this one, if any")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show your own holdings. Needs no model and no fund."""
    from paperfund.ask.topics import PortfolioOptions
    from paperfund.settings.loader import load_secrets

    fund = fund_if_any(fund or HERE)
    secrets = load_secrets(fund or HERE)
    opened = PortfolioOptions(where, prices, no_prices, currency, date_order).open(fund, secrets)
    assert opened is not None
    snapshot = opened.snapshot()
    if as_json:
        print_json({"source": opened.source, "currency": opened.currency} | asdict(snapshot, dict_factory=_plainly))
        return
    _show(snapshot, opened.currency)
    if snapshot.in_doubt:
        note("(?) marks what a row that was not understood could change.")
    for warning in snapshot.warnings:
        note(warning)


def _show(snapshot: Snapshot, currency: str) -> None:
    say(f"Value {_money(snapshot.value, currency)}{_mark(snapshot)}, as of {snapshot.as_of}", "bold")
    owed = f", liabilities {_money(snapshot.liabilities, currency)}" if snapshot.liabilities else ""
    say(f"Cash {_money(snapshot.cash, currency)}{_mark(snapshot)}{owed}\n")
    if snapshot.holdings:
        rows = (_row(holding, currency) for holding in snapshot.holdings)
        table(["Holding", ">Quantity", ">Cost", ">Price", ">Value", ">Weight"], rows)
    else:
        say("Nothing is held.")
    if len(snapshot.accounts) > 1:
        say()
        accounts = (
            (each.name + _mark(each), _money(each.cash, currency), _money(each.value, currency), _percent(each.weight))
            for each in snapshot.accounts
        )
        table(["Account", ">Cash", ">Value", ">Weight"], accounts)


def _row(holding: Holding, currency: str) -> tuple[str, ...]:
    places = 6 if holding.price and holding.price < Decimal("0.1") else 2
    return (
        (holding.name if len(holding.symbol) > _LONGEST_TICKER else holding.symbol) + _mark(holding),
        _UNKNOWN if holding.quantity is None else f"{holding.quantity.normalize():,f}",
        _money(holding.cost, holding.currency),
        _money(holding.price, holding.currency, places),
        _money(holding.value, currency),
        _percent(holding.weight),
    )


def _mark(figure: Snapshot | Holding | Account) -> str:
    return " (?)" * figure.in_doubt


def _money(amount: Decimal | None, currency: str, places: int = 2) -> str:
    return _UNKNOWN if amount is None else show_money(amount, currency, places)


def _percent(weight: float | None) -> str:
    return _UNKNOWN if weight is None else f"{weight:.1%}"


def _plainly(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: f"{value.normalize():f}" if isinstance(value, Decimal) else value for name, value in fields}
