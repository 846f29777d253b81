"""Return on average investment: a period's gain, over the mean of what was invested on each of its days."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import pairwise

from paperfund.fund.errors import FundError
from paperfund.household.portfolio.amounts import UNKNOWN, ZERO, fraction, known
from paperfund.household.portfolio.base import Performance
from paperfund.household.portfolio.files.positions import PricedPosition
from paperfund.household.portfolio.files.valuation import Converter
from paperfund.household.portfolio.periods import DAY, STALE_AFTER
from paperfund.household.portfolio.trades import Lot
from paperfund.household.portfolio.warnings import grouped

METHOD = "return on average investment"


@dataclass
class _Outcome:
    gross: Decimal = ZERO
    fees: Decimal = ZERO
    dividends: Decimal = ZERO
    invested: list[tuple[date, Decimal]] = field(default_factory=list)  # each change in the amount
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Period:
    start: date
    end: date
    convert: Converter
    at_last_rates: bool = False

    def outcome(self, position: PricedPosition) -> _Outcome | None:
        """None if the position played no part. What was held at the start counts as bought then, at its value."""
        outcome, lot = _Outcome(notes=list(position.doubts)), Lot()
        for trade in position.trades:
            if trade.activity.day <= self.start:
                lot.trade(trade.shares, ZERO)
        within = [activity for activity in position.activities if self.start < activity.day <= self.end]
        if not (lot.quantity or within):
            return None
        lot.cost = self._value(position, lot.quantity, self.start, outcome.notes)
        outcome.gross -= lot.cost
        outcome.invested.append((self.start, abs(lot.cost)))
        for trade in position.trades:
            if self.start < (day := trade.activity.day) <= self.end:
                amount, before = self._in_base(trade.amount, trade.activity.currency, day), abs(lot.cost)
                lot.trade(trade.shares, amount)
                outcome.gross -= amount
                outcome.invested.append((day, abs(lot.cost) - before))
        outcome.gross += self._value(position, lot.quantity, self.end, outcome.notes)
        for each in within:
            outcome.fees += self._in_base(each.fee or ZERO, each.currency, each.day)
            if each.kind == "dividend":
                paid = (each.quantity or ZERO) * (each.unit_price or ZERO)
                outcome.dividends += self._in_base(paid, each.currency, each.day)
        return outcome

    def _value(self, position: PricedPosition, shares: Decimal, day: date, notes: list[str]) -> Decimal:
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
        return self._in_base(shares * mark[0], position.marks.currency, day)

    def _in_base(self, amount: Decimal, currency: str, day: date) -> Decimal:
        return self.convert(amount, currency, self.end if self.at_last_rates else day)


def performance_of(positions: Sequence[PricedPosition], start: date, end: date, convert: Converter) -> Performance:
    period, steady_period = _Period(start, end, convert), _Period(start, end, convert, at_last_rates=True)
    counted, steady, notes = [], [], []
    for position in positions:
        if not (outcome := period.outcome(position)):
            continue
        if (outcome.gross + outcome.fees + outcome.dividends).is_nan():
            notes.append((position.label, "left out of performance, for want of a price or an exchange rate."))
            continue
        counted.append(outcome)
        steady.append(steady_period.outcome(position) or outcome)
        notes += [(position.label, said) for said in outcome.notes]
    if not (counted or notes):
        raise FundError(f"Nothing was held or traded in the period to {end}. Ask for another period.")
    first = max(start + DAY, min(position.activities[0].day for position in positions))
    warnings = grouped(notes) + convert.warnings
    if not counted:
        return Performance(first, end, METHOD, None, None, None, None, warnings)
    gain, steady_gain = (sum((each.gross - each.fees for each in outcomes), ZERO) for outcomes in (counted, steady))
    dividends, average = sum((each.dividends for each in counted), ZERO), _average_invested(counted, end + DAY)
    return Performance(
        first,
        end,
        METHOD,
        gain,
        fraction(gain, average),
        gain + dividends,
        fraction(gain + dividends, average),
        warnings,
        fees=sum((each.fees for each in counted), ZERO),
        dividends=dividends,
        rate_by_days_elapsed=fraction(gain, _average_invested(counted, end)),
        gain_at_last_rates=known(steady_gain),
        rate_at_last_rates=None
        if steady_gain.is_nan()
        else fraction(steady_gain, _average_invested(steady, end + DAY)),
    )


def _average_invested(outcomes: Sequence[_Outcome], until: date) -> Decimal | None:
    """Over the days before `until` that ended with something invested."""
    changes: dict[date, Decimal] = defaultdict(Decimal)
    for outcome in outcomes:
        for day, change in outcome.invested:
            changes[day] += change
    invested, total, days = ZERO, ZERO, 0
    for day, following in pairwise([*sorted(changes), until]):
        invested += changes[day]
        if round(invested, 6):  # sums of rounded shares of cost do not quite cancel
            total += invested * (following - day).days
            days += (following - day).days
    return total / days if days else None
