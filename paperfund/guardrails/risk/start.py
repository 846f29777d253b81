"""The owner's start: the purchases that `start_with` asks for, and the limits that they would break."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from decimal import ROUND_CEILING, Decimal

from paperfund.fund.accounting.orders_and_fills import Cut, Order
from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import UNCLASSIFIED, Bar
from paperfund.fund.runs import Opening, Protection, Run


def with_start(
    protection: Protection, run: Run, opening: Opening, bars: Mapping[str, Bar], fill_on: date
) -> Protection:
    """A first run has nothing to protect, and its orders are the start. Like a stop, it waits for no model."""
    mandate = run.terms.mandate
    if opening.settlement or not mandate.start_with:
        return protection
    orders, cuts = [], []
    for ticker, weight in mandate.start_with:
        if ticker in bars and (shares := _shares(mandate, weight, bars[ticker])):
            orders.append(Order(run.run_id, ticker, "buy", shares, "start", fill_on))
        else:
            cuts.append(Cut(ticker, "buy", "under_one_share" if ticker in bars else "no_price", 0, 0))
    return replace(protection, orders=tuple(orders), cuts=tuple(cuts))


def broken_limits(mandate: Mandate, sectors: Mapping[str, str]) -> Iterator[str]:
    """Each fault in the weights, with its cure. `mandate` is the first day's."""
    weights, limits = dict(mandate.start_with), mandate.limits
    if outside := [ticker for ticker in weights if ticker not in mandate.universe]:
        yield f"The first day's universe lacks {', '.join(outside)}: add to the universe, or take out of start_with."
    if large := [f"{ticker} is {weight:.2%}" for ticker, weight in weights.items() if weight > limits.max_position]:
        cure = f"set max_position = {_rounded_up(max(weights.values()))} under [limits]"
        yield f"{', '.join(large)}, over the position limit of {limits.max_position:.2%}: start with less, or {cure}."
    by_sector = defaultdict[str, Decimal](Decimal)
    for ticker, weight in weights.items():
        by_sector[sectors.get(ticker, UNCLASSIFIED)] += weight
    for sector, weight in sorted(by_sector.items()):
        if weight > limits.max_sector:
            what, cure = f"{sector} is", "start with less"
            if sector == UNCLASSIFIED:
                what, cure = "Stocks with no known sector are", "name their sectors in sectors.csv"
            yield (
                f"{what} {weight:.2%}, over the sector limit of {limits.max_sector:.2%}: "
                f"{cure}, or set max_sector = {_rounded_up(max(by_sector.values()))} under [limits]."
            )
    if (total := sum(weights.values(), Decimal(0))) > 1 - limits.min_cash:
        yield (
            f"It leaves {1 - total:.2%} in cash, under the floor of {limits.min_cash:.2%}: "
            f"start with less, or set min_cash = {1 - _rounded_up(total)} under [limits]."
        )


def unbuyable(mandate: Mandate, bars: Mapping[str, Bar]) -> Iterator[str]:
    """Each stock that the first day's prices and volumes would keep from its weight, with the cure."""
    for ticker, weight in mandate.start_with:
        if not (bar := bars.get(ticker)) or bar.close <= 0:
            yield f"{ticker} has no price that day: mend its data, or take it out of start_with."
        elif not (shares := _shares(mandate, weight, bar)):
            yield f"{ticker} comes to less than one share: raise capital, or take it out of start_with."
        elif bar.volume is not None and shares > bar.volume * mandate.limits.max_volume_share:
            yield (
                f"{ticker} comes to {shares:,} shares, too many for a day's volume of {bar.volume:,}: "
                "lower its weight or capital, or raise max_volume_share under [limits]."
            )


def _shares(mandate: Mandate, weight: Decimal, bar: Bar) -> int:
    return int(weight * mandate.capital / bar.close)


def _rounded_up(weight: Decimal) -> Decimal:
    return weight.quantize(Decimal("0.01"), ROUND_CEILING)
