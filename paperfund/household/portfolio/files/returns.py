"""What a portfolio of files gained over a period, and that gain as a return by each method."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import partial
from itertools import accumulate, pairwise

from paperfund.fund.errors import FundError
from paperfund.household.portfolio.amounts import UNKNOWN, ZERO, fraction, known, or_unknown
from paperfund.household.portfolio.base import Performance, StockResult, WeightedReturns
from paperfund.household.portfolio.files.positions import PricedPosition
from paperfund.household.portfolio.files.shares import SignedTrade
from paperfund.household.portfolio.files.valuation import Converter
from paperfund.household.portfolio.periods import DAY, STALE_AFTER
from paperfund.household.portfolio.trades import Lot, most_put_in
from paperfund.household.portfolio.warnings import grouped

Dated = list[tuple[date, Decimal]]

_NO_PRICE = "left out of performance, for want of a price or an exchange rate."
_NO_HISTORY = "left out of performance, since the files do not show when or for how much all of it was bought."


@dataclass
class _Outcome:
    position: PricedPosition
    flows: Dated = field(default_factory=list)  # what went in, or came out if negative; first, the opening value
    income: Dated = field(default_factory=list)  # dividends after tax, less fees
    shares: Dated = field(default_factory=list)  # each change in the number
    costs: Dated = field(default_factory=list)  # each change in the cost of what is held
    value: Decimal = ZERO  # at the end
    fees: Decimal = ZERO
    dividends: Decimal = ZERO
    withheld: Decimal = ZERO
    notes: list[str] = field(default_factory=list)

    @property
    def gain(self) -> Decimal:
        return self.value - _total(self.flows) - self.fees

    def result(self) -> StockResult:
        position, net = self.position, self.dividends - self.withheld
        put_in = most_put_in(self.flows) or most_put_in(self.costs)
        is_held = bool(round(_total(self.shares), 6))
        return StockResult(position.symbol, position.name, position.sector, self.gain + net, net, put_in, is_held)


@dataclass(frozen=True)
class _Period:
    start: date
    end: date
    convert: Converter

    def outcome(self, position: PricedPosition) -> _Outcome | None:
        """None if the position played no part. What was held at the start counts as bought then, at its value."""
        outcome, lot = _Outcome(position, notes=list(position.doubts)), Lot()
        trades = [trade for trade in position.trades if not trade.is_internal]
        for trade in trades:
            if trade.activity.day <= self.start:
                lot.trade(trade.shares, ZERO)
        within = [activity for activity in position.activities if self.start < activity.day <= self.end]
        if not (lot.quantity or within or self.lacks_history(position)):
            return None
        lot.cost = self.value(position, lot.quantity, self.start, outcome.notes)
        outcome.flows, outcome.costs = [(self.start, lot.cost)], [(self.start, abs(lot.cost))]
        outcome.shares = [(self.start, lot.quantity)]
        for trade in trades:
            if self.start < (day := trade.activity.day) <= self.end:
                amount, before = self._flow(position, trade), abs(lot.cost)
                lot.trade(trade.shares, amount)
                outcome.flows.append((day, amount))
                outcome.shares.append((day, trade.shares))
                outcome.costs.append((day, abs(lot.cost) - before))
        outcome.value = self.value(position, lot.quantity, self.end, outcome.notes)
        for each in within:
            fee, paid = or_unknown(each.fee_in_base), ZERO
            if each.kind == "dividend":
                paid = self.convert(or_unknown(each.amount), each.currency, each.day)
                outcome.dividends, outcome.withheld = outcome.dividends + paid, outcome.withheld + fee
            else:
                outcome.fees += fee
            outcome.income.append((each.day, paid - fee))
        return outcome

    def lacks_history(self, position: PricedPosition) -> bool:
        """Shares of unknown age have a gain since they were bought, if their cost is known, but not since a day."""
        openings = [trade for trade in position.trades if trade.is_opening and trade.activity.day > self.start]
        is_lost = any(self.start > date.min or t.activity.day > self.end or t.amount.is_nan() for t in openings)
        return position.is_partial or is_lost

    def value(self, position: PricedPosition, shares: Decimal, day: date, notes: list[str]) -> Decimal:
        if not shares:
            return ZERO
        if not (position.marks and (mark := position.marks.on(day))):
            return UNKNOWN
        if position.is_own:
            notes.append("no market price, so valued at the last trade or price that you entered.")
        elif day - mark[1] > STALE_AFTER:
            if day == self.end and mark[1] <= self.start:  # one old price at both ends would pass for no change
                return UNKNOWN
            notes.append(f"the close of {mark[1]} stands in for that of {day}.")
        return self.convert(shares * mark[0], position.marks.currency, day)

    def _flow(self, position: PricedPosition, trade: SignedTrade) -> Decimal:
        if trade.activity.kind == "transfer":  # what it gained elsewhere is no part of this portfolio's gain
            return self.value(position, trade.shares, trade.activity.day, [])
        return ZERO if trade.activity.kind == "spin_off" else self.convert.trade(trade)


def performance_of(positions: Sequence[PricedPosition], start: date, end: date, convert: Converter) -> Performance:
    period, counted, notes = _Period(start, end, convert), [], []
    for position in positions:
        if not (outcome := period.outcome(position)):
            continue
        if period.lacks_history(position) or (outcome.gain + outcome.dividends + outcome.withheld).is_nan():
            notes.append(
                (position.label, _NO_HISTORY if period.lacks_history(position) else _why_unpriced(position, start))
            )
        else:
            counted.append(outcome)
            notes += [(position.label, said) for said in outcome.notes]
    if not (counted or notes):
        raise FundError(f"Nothing was held or traded in the period to {end}. Ask for another period.")
    first = max(start + DAY, min(position.activities[0].day for position in positions))
    warnings = grouped(notes) + convert.warnings
    if not counted:
        return Performance(first, end, warnings=warnings)
    gain, fees, paid, withheld = (
        sum((getattr(each, name) for each in counted), ZERO) for name in ("gain", "fees", "dividends", "withheld")
    )
    flows, costs = ([dated for each in counted for dated in getattr(each, name)] for name in ("flows", "costs"))
    is_dated = not any(t.is_opening and t.activity.day > start for each in counted for t in each.position.trades)
    return Performance(
        first,
        end,
        gain,
        paid - withheld,
        most_put_in(flows) or most_put_in(costs),
        fees,
        warnings,
        tuple(each.result() for each in counted),
        fraction(gain - withheld, _average_cost(costs, end + DAY)) if is_dated else None,
        partial(_weighted, counted, period) if is_dated else WeightedReturns,
    )


def _why_unpriced(position: PricedPosition, start: date) -> str:
    last = position.marks.bars[-1].day if position.marks and position.marks.bars else date.max
    return f"left out of performance, since the prices end on {last}." if last <= start else _NO_PRICE


def _weighted(outcomes: Sequence[_Outcome], period: _Period) -> WeightedReturns:
    from pyxirr import xirr

    flows, income = (_by_day(d for each in outcomes for d in getattr(each, name)) for name in ("flows", "income"))
    days = sorted({day for each in outcomes for day, change in each.shares if change} | {period.end})
    payments = [(day, float(income[day] - flows[day])) for day in {*flows, *income} if income[day] != flows[day]]
    yearly = xirr([*payments, (period.end, float(sum(each.value for each in outcomes)))], silent=True)
    # A day's purchases and sales count at its close, and so do the first day's, which start from what was paid.
    values, growth = [_values(each, days, period) for each in outcomes], Decimal(1)
    totals = [sum(each, ZERO) for each in zip(*values, strict=True)]
    for previous, day, before, after in zip([None, *days], days, [ZERO, *totals], totals, strict=False):
        earned = sum((amount for paid, amount in income.items() if (previous or date.min) < paid <= day), ZERO)
        if before.is_nan() or after.is_nan() or before < 0:
            growth = UNKNOWN
        elif before or flows[day] > 0:
            growth *= (after + earned - flows[day]) / before if before else (after + earned) / flows[day]
    time_weighted = known(growth - 1)
    return WeightedReturns(yearly, None if time_weighted is None else float(time_weighted), days[0])


def _values(outcome: _Outcome, days: Sequence[date], period: _Period) -> Iterable[Decimal]:
    changes = _by_day(outcome.shares)
    for day, held in zip(days, accumulate(changes[day] for day in days), strict=True):
        yield period.value(outcome.position, held if round(held, 9) else ZERO, day, [])


def _average_cost(costs: Dated, until: date) -> Decimal | None:
    """Ghostfolio's measure: the mean over the days before `until` that ended with something invested."""
    changes, invested, total, days = _by_day(costs), ZERO, ZERO, 0
    for day, following in pairwise([*sorted(changes), until]):
        invested += changes[day]
        if round(invested, 6):  # sums of rounded shares of cost do not quite cancel
            total += invested * (following - day).days
            days += (following - day).days
    return total / days if days else None


def _by_day(amounts: Iterable[tuple[date, Decimal]]) -> dict[date, Decimal]:
    totals = defaultdict[date, Decimal](Decimal)
    for day, amount in amounts:
        totals[day] += amount
    return totals


def _total(amounts: Dated) -> Decimal:
    return sum((amount for _, amount in amounts), ZERO)
