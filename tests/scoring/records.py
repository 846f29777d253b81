"""Records written straight through the real settlement, with orders of the test's choosing and no desk."""

from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from paperfund.fund.accounting.orders_and_fills import Order, side_of
from paperfund.fund.mandate import Costs, Limits, Mandate
from paperfund.fund.market_data import Bar
from paperfund.fund.runs import SETTLE, Run, Terms
from paperfund.guardrails.risk.settlement import settle
from paperfund.scoring.scorecard import scorecard
from paperfund.stores.fund.market_data import Batch
from paperfund.stores.fund.record import scratch_record

FREE = Costs(Decimal(0), Decimal(0))
LOOSE = Limits(max_position=Decimal(1), max_sector=Decimal(1), min_cash=Decimal(0))


def day(number):
    return date(2024, 1, 1) + timedelta(days=number)


class Diary:
    def __init__(self, record, mandate):
        self.record, self.mandate, self.days, self.settlement = record, mandate, 0, None

    def change(self, **terms):
        self.mandate = replace(self.mandate, **terms)

    def close(self, prices, trades=None, reason="decision", corrected=(), corrections=(), status="completed"):
        """A price is a close, or a bar's fields. `trades` are signed shares, filled at this day's open."""
        today, bars = day(self.days), {}
        for ticker, price in ({"SPY": 100} | prices).items():
            fields = price if isinstance(price, dict) else {"close": price}
            bars[ticker] = Bar(ticker, today, **{name: Decimal(str(value)) for name, value in fields.items()})
        orders = [
            Order(str(day(self.days - 1)), t, side_of(n), abs(n), reason, today) for t, n in (trades or {}).items()
        ]
        mandate = self.mandate.on(today)
        run = Run(today, "simulated", "decide", datetime(2024, 1, 1, tzinfo=UTC), Terms(mandate), status=status)
        self.settlement = settle(today, self.settlement, orders, bars, {}, mandate, (), corrections)
        self.record.runs.begin(run)
        self.record.inputs.add(run.run_id, Batch(list(bars.values()), [], [], [], corrected))
        self.record.books.add_settlement(run.run_id, self.settlement)
        self.days += 1
        self.save(SETTLE, self.settlement)

    def save(self, step, result):
        """To the last day's run."""
        self.record.steps.save(str(day(self.days - 1)), step, result)

    def card(self):
        return scorecard(self.record)


@contextmanager
def diary(universe=("AAA", "BBB"), costs=FREE, limits=LOOSE):
    with scratch_record() as record:
        yield Diary(record, Mandate(tuple(universe), capital=Decimal(100_000), costs=costs, limits=limits))
