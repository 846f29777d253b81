"""The node that brings the outside world into the record."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from paperfund.fund.actions import Correction
from paperfund.fund.errors import FundError
from paperfund.fund.inputs import UNCLASSIFIED, Bar, Flag
from paperfund.fund.runs import FETCH, SETTLE, Fetched, Run
from paperfund.graph.context import Context
from paperfund.graph.coverage import too_little_data
from paperfund.graph.market_view import MarketView
from paperfund.graph.state import State, watched
from paperfund.graph.stepping import Effects, once
from paperfund.stores.inputs import Batch


def fetch(state: State, context: Context) -> State:
    run, tickers = state["run"], watched(state)
    market, mandate, batch = context.market(run), run.terms.mandate, Batch([], [], [], [])

    def work() -> tuple[Fetched, Effects]:
        nonlocal batch
        batch, flags = context.supply.unseen(market, run, tickers)
        priced = {bar.ticker for bar in batch.bars if bar.day == run.day}
        if not state["gaps_are_real"] and (gap := too_little_data(mandate, priced, run.day)):
            raise FundError(f"{gap} {_why(flags, mandate.benchmark)}")
        sectors = market.sectors() | {company.ticker: company.sector for company in batch.companies}
        fetched = Fetched(
            context.supply.name,
            missing=tuple(ticker for ticker in tickers if ticker not in priced),
            unclassified=tuple(t for t in mandate.universe if sectors.get(t, UNCLASSIFIED) == UNCLASSIFIED),
            late=_late(batch, market, run),
            corrections=tuple(_corrections(batch, market, context)),
            flags=tuple(flags),
        )
        return fetched, lambda: context.record.inputs.add(run.run_id, batch)

    fetched = once(context, run, FETCH, work)
    market.add(batch)
    return {"fetched": fetched}


def _why(flags: list[Flag], benchmark: str) -> str:
    for flag in sorted(flags, key=lambda flag: flag.ticker != benchmark)[:1]:
        cure = flag.cure or "Resume later, or if it no longer trades, declare that under [[events]]."
        return f"{flag.ticker}: {flag.problem.rstrip('.')}. {cure}"
    return "Resume once there is, or run a later day to pass over this one."


def _late(batch: Batch, market: MarketView, run: Run) -> tuple[Bar, ...]:
    """The splits and dividends of days that the book passed over for want of a bar, oldest first."""
    former = {event.to: event.ticker for event in run.terms.mandate.events if event.to}

    def was_passed_over(bar: Bar) -> bool:
        last = market.last_bar(bar.ticker) or market.last_bar(former.get(bar.ticker, ""))
        return last is not None and last.day < bar.day < run.day

    late = (bar for bar in batch.bars if (bar.dividend or bar.split != 1) and was_passed_over(bar))
    return tuple(sorted(late, key=lambda bar: (bar.day, bar.ticker)))


def _corrections(batch: Batch, market: MarketView, context: Context) -> Iterator[Correction]:
    missed_splits: dict[str, Decimal] = {}
    for bar in sorted(batch.corrections, key=lambda bar: (bar.day, bar.ticker)):
        eve = context.calendar.previous_day(bar.day).isoformat()
        if settlement := context.record.steps.get(eve, SETTLE):
            stored = market.bars(bar.day)[bar.ticker]
            missed = replace(
                bar, split=bar.split / stored.split, dividend=Decimal(0) if stored.dividend else bar.dividend
            )
            earlier = missed_splits.get(bar.ticker, Decimal(1))
            yield Correction(missed, int(settlement.book.shares(bar.ticker) * earlier * stored.split))
            missed_splits[bar.ticker] = earlier * missed.split
