"""What each stock made or lost. It comes from the ledger, so it adds up to the change in NAV to the cent."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from paperfund.fund.money import from_cents, to_cents
from paperfund.fund.runs import SETTLE
from paperfund.scoring.returns import Timeline
from paperfund.scoring.rounding import figure
from paperfund.stores.fund.history import cash_flows
from paperfund.stores.fund.record import Record


@dataclass(frozen=True)
class Contribution:
    ticker: str  # after any renames
    gain: Decimal  # realised or not, with dividends, after costs
    dividends: Decimal
    of_capital: float  # these add up to the total return
    held: bool


def contributions(record: Record, timeline: Timeline) -> tuple[Contribution, ...]:
    """The largest gain first."""
    values, dividends = Counter[str](), Counter[str]()
    for ticker, position in record.steps.require(timeline.days[-1].isoformat(), SETTLE).book.positions.items():
        values[timeline.present(ticker)] += position.value
    gains = values.copy()
    for flow in cash_flows(record):
        gains[timeline.present(flow.ticker)] += flow.cents
        if flow.kind in ("dividend", "late_dividend"):
            dividends[timeline.present(flow.ticker)] += flow.cents
    capital = to_cents(timeline.mandates[0].capital)
    return tuple(
        Contribution(ticker, from_cents(gain), from_cents(dividends[ticker]), figure(gain / capital), ticker in values)
        for ticker, gain in sorted(gains.items(), key=lambda item: (-item[1], item[0]))
    )
