"""The double-entry ledger. Entries are only ever added, and each sums to zero."""

from dataclasses import dataclass
from typing import Literal

from paperfund.fund.money import Cents

Account = Literal["cash", "stock", "capital", "gains", "dividends", "distributions", "transfers"]
EntryKind = Literal["capital", "split", "dividend", "buy", "sell", "rename", "late_split", "late_dividend"]


@dataclass(frozen=True, slots=True)
class Posting:
    account: Account
    cents: Cents
    shares: int = 0  # only in "stock", which is carried at cost


@dataclass(frozen=True, slots=True)
class Entry:
    kind: EntryKind
    ticker: str
    postings: tuple[Posting, ...]

    @property
    def balanced(self) -> bool:
        return sum(posting.cents for posting in self.postings) == 0

    @property
    def cash(self) -> Cents:
        return sum(posting.cents for posting in self.postings if posting.account == "cash")


def capital_entry(cents: Cents) -> Entry:
    return Entry("capital", "", (Posting("cash", cents), Posting("capital", -cents)))


def dividend_entry(ticker: str, cents: Cents, kind: EntryKind = "dividend", returned: Cents = 0) -> Entry:
    """`returned` is the part that counts as a return of capital."""
    income = (Posting("dividends", returned - cents), Posting("distributions", -returned))
    return Entry(kind, ticker, (Posting("cash", cents), *(income if returned else income[:1])))


def purchase_entry(ticker: str, shares: int, paid: Cents) -> Entry:
    return Entry("buy", ticker, (Posting("cash", -paid), Posting("stock", paid, shares)))


def disposal_entry(kind: EntryKind, ticker: str, shares: int, cost: Cents, proceeds: Cents) -> Entry:
    """A sale, or a split with its fraction sold: `shares` is the change in the holding."""
    postings = (Posting("cash", proceeds), Posting("stock", -cost, shares), Posting("gains", cost - proceeds))
    return Entry(kind, ticker, postings)


def rename_entries(old: str, new: str, shares: int, cost: Cents) -> list[Entry]:
    return [
        Entry("rename", ticker, (Posting("stock", sign * cost, sign * shares), Posting("transfers", -sign * cost)))
        for ticker, sign in ((old, -1), (new, 1))
    ]
