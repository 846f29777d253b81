"""What a replay needs of the market. It is the only market data that the public record holds."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from paperfund.fund.accounting.corporate_actions import Correction, Restatement
from paperfund.fund.analysis.facts import Fact
from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.market_data import Bar, Company


class Close(NamedTuple):
    day: date
    close: Decimal
    dividend: Decimal
    split: Decimal


@dataclass(frozen=True)
class ReplayInputs:
    """The inputs of one run. The window, sectors and closes hold only what earlier runs have not stored."""

    next_day: date
    next_unseen_open: date  # the first open after the run's cut-off
    window: tuple[date, ...] = ()  # the trading days that indicators look back over
    sectors: dict[str, str] = field(default_factory=dict)
    closes: dict[str, tuple[Close, ...]] = field(default_factory=dict)
    bars: tuple[Bar, ...] = ()  # the day's
    unpriced: tuple[str, ...] = ()  # the stocks of the universe with no bar that day
    late: tuple[Bar, ...] = ()
    corrections: tuple[Correction, ...] = ()
    restatements: tuple[Restatement, ...] = ()
    shortlist: tuple[Company, ...] = ()
    facts: tuple[Fact, ...] = ()
    signals: tuple[Metric, ...] = ()
    aliases: dict[str, str] = field(default_factory=dict)  # in a blind run, the stock that each stood for


def bars_of(closes: dict[str, tuple[Close, ...]]) -> list[Bar]:
    return [Bar(t, c.day, c.close, dividend=c.dividend, split=c.split) for t, each in closes.items() for c in each]


def close_of(bar: Bar) -> Close:
    return Close(bar.day, bar.close, bar.dividend, bar.split)
