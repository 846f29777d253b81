"""An account's cash on a day, from its stated balances and the rows that move it."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from paperfund.fund.currencies import main_unit
from paperfund.fund.money import show_money
from paperfund.household.portfolio.entries import Entry
from paperfund.household.portfolio.periods import DAY

Balances = dict[str, Decimal]  # by currency


def cash_on(entries: Sequence[Entry], day: date) -> tuple[Balances | None, str]:
    """None if it is unknown. The text is what the owner should know of the figure, if anything."""
    stated = [entry for entry in entries if entry.kind == "balance" and entry.amount is not None]
    moves = [(entry.day, *move) for entry in entries for move in entry.cash or () if entry.day]
    days = {entry.day for entry in stated if entry.day}
    anchor = max((each for each in days if each <= day), default=None)
    if anchor is None and days and moves and day >= min(moves)[0] - DAY:  # work back from a later balance
        anchor = min(days)
    if anchor is None and (days or not moves):
        return None, ""
    amounts = [(entry.currency, entry.amount) for entry in stated if entry.day == anchor and entry.amount is not None]
    start = anchor or date.min
    amounts += [(currency, change) for moved, currency, change in moves if start < moved <= day]
    amounts += [(currency, -change) for moved, currency, change in moves if day < moved <= start]
    balances: Balances = defaultdict(Decimal)
    for code, amount in amounts:
        currency, per_unit = main_unit(code)
        balances[currency] += amount / per_unit
    if anchor:
        return balances, ""
    if any(amount < 0 for amount in balances.values()):
        total = " and ".join(show_money(amount, currency) for currency, amount in balances.items())
        return None, f"the cash is unknown: the rows add up to {total}, so earlier deposits are missing."
    return balances, "the cash is the sum of the rows, which is right if they go back to the account's opening."
