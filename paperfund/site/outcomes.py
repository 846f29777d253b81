"""What became of a day's orders: their fills, and the cuts that a later open made to them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from paperfund.fund.accounting.orders_and_fills import Cut, Fill, Order
from paperfund.fund.runs import PROTECT, SETTLE, Run
from paperfund.stores.fund.journal import Day
from paperfund.stores.fund.record import Record


@dataclass(frozen=True)
class OrderOutcome:
    order: Order
    ended: date | None = None  # None while it waits
    fill: Fill | None = None
    cuts: tuple[Cut, ...] = ()


def order_outcomes(record: Record, day: Day, later: Sequence[Run]) -> tuple[OrderOutcome, ...]:
    """Reads the `later` runs only while an order waits, which is seldom past the first of them."""
    return tuple(_outcome(record, day, order, later) for order in day.orders)


def _outcome(record: Record, day: Day, order: Order, later: Sequence[Run]) -> OrderOutcome:
    waiting = (*day.orders, *(day.protection.standing if day.protection else ()))
    is_alone = sum((each.ticker, each.side) == (order.ticker, order.side) for each in waiting) == 1
    names = {order.ticker}

    def is_it(other: Order | Fill) -> bool:
        return other.ticker in names and (other.run_id, other.reason) == (order.run_id, order.reason)

    for run in later:
        if not (settlement := record.steps.get(run.run_id, SETTLE)):
            break
        names.update([event.to for event in run.terms.mandate.events if event.to and event.ticker in names])
        cuts = settlement.cuts
        if any(map(is_it, settlement.waiting)):
            protection = record.steps.get(run.run_id, PROTECT)
            if not protection or any(map(is_it, protection.standing)):
                continue
            cuts = protection.cuts
        own = [cut for cut in cuts if cut.ticker in names and cut.side == order.side]
        fill = next(filter(is_it, settlement.fills), None)
        return OrderOutcome(order, run.day, fill, tuple(own if is_alone else _starting_from(order.shares, own)))
    return OrderOutcome(order)


def _starting_from(shares: int, cuts: Iterable[Cut]) -> Iterator[Cut]:
    """A cut does not name its order, so two sales of one stock are told apart by their sizes."""
    for cut in cuts:
        if cut.before == shares:
            shares = cut.after
            yield cut
