"""How much the fund traded, and what running it cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from paperfund.fund.accounting.orders_and_fills import Fill
from paperfund.fund.analysis.indicators import YEAR
from paperfund.fund.money import from_cents, to_cents
from paperfund.scoring.performance import FEWEST_DAYS
from paperfund.scoring.random_funds import Weights
from paperfund.scoring.returns import Timeline
from paperfund.scoring.rounding import figure


@dataclass(frozen=True)
class Trading:
    trades: int = 0
    commission: Decimal = Decimal("0.00")  # this and slippage are already out of NAV
    slippage: Decimal = Decimal("0.00")
    exposure: float = 0.0  # the share of NAV in stocks, on average
    annual_turnover: float | None = None  # purchases plus sales, over NAV


def trading(timeline: Timeline, weights: Weights, fills: Sequence[Fill]) -> Trading:
    trades, days = [fill for fill in fills if fill.reason != "event"], len(timeline.days) - 1
    slippage = Decimal(0)
    for fill in trades:
        rate = timeline.mandates[timeline.rows[fill.day]].costs.slippage_bps / 10_000
        slippage += fill.shares * fill.price * rate / (1 + rate if fill.side == "buy" else 1 - rate)
    return Trading(
        len(trades),
        from_cents(sum(fill.fee for fill in trades)),
        from_cents(to_cents(slippage)),
        figure(weights.closing.sum() / max(days, 1)),
        figure(abs(weights.traded).sum() * YEAR / days) if days >= FEWEST_DAYS else None,
    )
