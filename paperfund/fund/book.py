"""What the fund owns: the ledger, folded and marked to market."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal

from paperfund.fund.errors import FundError
from paperfund.fund.ledger import Entry
from paperfund.fund.money import Cents, from_cents, to_cents


class BrokenLedger(FundError):
    """An entry would leave the book in a state that cannot be."""


@dataclass(frozen=True, slots=True)
class Position:
    shares: int
    cost: Cents
    mark: Decimal = Decimal(0)
    stale: bool = False  # there was no bar today, so the mark is an older close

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
            if not entry.balanced or cash < 0:
                raise BrokenLedger(f"A {entry.kind} entry does not balance or overdraws cash: {entry}.")
            for posting in entry.postings:
                if posting.account == "stock":
                    held = positions.pop(entry.ticker, Position(0, 0))
                    shares, cost = held.shares + posting.shares, held.cost + posting.cents
                    if shares < 0 or cost < 0 or (cost and not shares):
                        raise BrokenLedger(f"A {entry.kind} entry does not fit the holding: {entry}.")
                    if shares:
                        positions[entry.ticker] = replace(held, shares=shares, cost=cost)
        return Book(cash, dict(sorted(positions.items())))

    def marked(self, prices: Mapping[str, Decimal]) -> "Book":
        """A holding with no price keeps its last mark, flagged stale."""
        positions = {
            ticker: Position(held.shares, held.cost, prices.get(ticker, held.mark), ticker not in prices)
            for ticker, held in self.positions.items()
        }
        return Book(self.cash, positions)
