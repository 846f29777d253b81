"""The fund's cash and positions, built from ledger entries and marked to market."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal

from paperfund.fund.accounting.ledger import Entry, Posting
from paperfund.fund.errors import FundError
from paperfund.fund.money import Cents, from_cents, pro_rata, to_cents


class BrokenLedger(FundError):
    """An entry is unbalanced, overdraws cash or does not fit a holding."""


@dataclass(frozen=True, slots=True)
class Position:
    shares: int
    cost: Cents
    mark: Decimal = Decimal(0)
    stale: bool = False  # there was no bar today, so the mark is an older close
    returned: Cents = 0  # cost returned by large dividends, which stops subtract from the cost

    @property
    def value(self) -> Cents:
        return to_cents(self.shares * self.mark)

    @property
    def average_cost(self) -> Decimal:
        return from_cents(self.cost) / self.shares


@dataclass(frozen=True, slots=True)
class Book:
    cash: Cents = 0
    positions: dict[str, Position] = field(default_factory=dict)

    @property
    def nav(self) -> Cents:
        return self.cash + sum(position.value for position in self.positions.values())

    def shares(self, ticker: str) -> int:
        return self.positions[ticker].shares if ticker in self.positions else 0

    def post(self, entries: Iterable[Entry]) -> "Book":
        """The only way in which cash, shares and cost change."""
        cash, positions = self.cash, dict(self.positions)
        for entry in entries:
            cash += entry.cash
            # Only a correction can overdraw, by taking back cash that has been spent.
            if not entry.balanced or (cash < 0 and entry.cash < 0 and not entry.kind.startswith("late")):
                raise BrokenLedger(f"A {entry.kind} entry does not balance or overdraws cash: {entry}.")
            for posting in entry.postings:
                if posting.account in ("stock", "distributions"):
                    held = _after(positions.pop(entry.ticker, Position(0, 0)), posting)
                    if held.shares < 0 or held.cost < 0 or (held.cost and not held.shares):
                        raise BrokenLedger(f"A {entry.kind} entry does not fit the holding: {entry}.")
                    positions |= {entry.ticker: held} if held.shares else {}
        return Book(cash, dict(sorted(positions.items())))

    def marked(self, prices: Mapping[str, Decimal]) -> "Book":
        """A holding with no price keeps its last mark, flagged stale."""
        positions = {
            ticker: Position(held.shares, held.cost, prices.get(ticker, held.mark), ticker not in prices, held.returned)
            for ticker, held in self.positions.items()
        }
        return Book(self.cash, positions)


def _after(held: Position, posting: Posting) -> Position:
    if posting.account == "distributions":
        return replace(held, returned=max(held.returned - posting.cents, 0))
    cost = held.cost + posting.cents
    returned = pro_rata(held.returned, cost, held.cost) if 0 <= cost < held.cost else held.returned
    return replace(held, shares=held.shares + posting.shares, cost=cost, returned=returned)
