"""A day in brief, for the journal, the feed, a letter's list of days and the front page's headline."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from paperfund.fund.accounting.orders_and_fills import Fill, Order
from paperfund.fund.decisions.meeting import Decision
from paperfund.fund.runs import Run
from paperfund.site.changes import Change
from paperfund.site.formats import listed
from paperfund.site.meanings import plain
from paperfund.stores.fund.journal import Day

_MOST_IN_A_TITLE = 6


@dataclass(frozen=True)
class JournalEntry:
    run: Run
    decision: Decision | None
    orders: Sequence[Order]
    fills: Sequence[Fill]  # at that day's open, of earlier orders
    changes: Sequence[Change]
    withheld: bool  # whether the fact check withheld any of the day's text

    @property
    def month(self) -> str:
        return f"{self.run.day:%B %Y}"

    @property
    def filled(self) -> str:
        return trades_in_words(self.fills, "bought", "sold", len(self.fills))

    @cached_property
    def title(self) -> str:
        ordered = trades_in_words(self.orders, "buy", "sell", _MOST_IN_A_TITLE)
        parts = [
            trades_in_words(self.fills, "bought", "sold", _MOST_IN_A_TITLE),
            ordered and f"order{'s' * (len(self.orders) > 1)} to {ordered}",
        ]
        trouble = plain(self.run.status, "status") * (self.run.status != "completed")
        return "; ".join(filter(None, [*parts, trouble])) or "no trades"


def journal_entry(day: Day, changes: Sequence[Change]) -> JournalEntry:
    withheld = any(p.withheld for p in day.steps.written) or any(count.withheld for count in day.blocks)
    fills = day.settlement.fills if day.settlement else ()
    return JournalEntry(day.run, day.decision, day.orders, fills, changes, withheld)


def trades_in_words(
    trades: Iterable[Order | Fill], buy: str, sell: str, most_named: int, name: Callable[[str], str] = str
) -> str:
    """As in "buy KO and PG, sell GE (stop-loss)"."""
    groups = defaultdict[tuple[str, str], list[str]](list)
    for trade in trades:
        groups[trade.side, trade.reason].append(name(trade.ticker))
    return ", ".join(
        f"{buy if side == 'buy' else sell} "
        + (listed(tickers) if len(tickers) <= most_named else f"{len(tickers)} stocks")
        + f" ({plain(reason, 'reason')})" * (reason != "decision")
        for (side, reason), tickers in sorted(groups.items())
    )
