"""The fetch node: stores the day's market data, and lists what is missing, late, corrected or in doubt."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date

from paperfund.fund.accounting.corporate_actions import Restatement
from paperfund.fund.accounting.doubts import Doubt
from paperfund.fund.errors import FundError
from paperfund.fund.market_data import UNCLASSIFIED, Bar, Flag
from paperfund.fund.money import to_cents
from paperfund.fund.runs import FETCH, SETTLE, Fetched, Run
from paperfund.graph.context import Context
from paperfund.graph.data.intake import too_little_data
from paperfund.graph.data.market_view import MarketView
from paperfund.graph.steps import CycleState, Effects, once, watched
from paperfund.stores.fund.market_data import Batch


def fetch(state: CycleState, context: Context) -> CycleState:
    run, tickers = state["run"], watched(state)
    market, mandate, batch = context.market(run), run.terms.mandate, Batch([], [], [], [])

    def work() -> tuple[Fetched, Effects]:
        nonlocal batch
        batch, flags = context.intake.fetch_new(market, run, tickers)
        priced = {bar.ticker for bar in batch.bars if bar.day == run.day}
        if not state["gaps_are_real"] and (gap := too_little_data(mandate, priced, run.day)):
            raise FundError(f"{gap} {_explain_gap(flags, mandate.benchmark)}")
        sectors = market.sectors() | {company.ticker: company.sector for company in batch.companies}
        fetched = Fetched(
            context.intake.name,
            missing=tuple(ticker for ticker in tickers if ticker not in priced),
            unclassified=tuple(t for t in mandate.universe if sectors.get(t, UNCLASSIFIED) == UNCLASSIFIED),
            late=_late_actions(batch, market, run),
            flags=tuple(flags),
            restatements=tuple(_restatements(batch, market, context, run)),
            doubts=tuple(_doubts(state, context, flags, priced)),
        )
        return fetched, lambda: context.record.inputs.add(run.run_id, batch)

    fetched = once(context, run, FETCH, work)
    market.add(batch)
    return {"fetched": fetched}


def _explain_gap(flags: list[Flag], benchmark: str) -> str:
    for flag in sorted(flags, key=lambda flag: flag.ticker != benchmark)[:1]:
        cure = flag.cure or "Resume later, or if it no longer trades, declare that under [[events]]."
        return f"{flag.ticker}: {flag.problem.rstrip('.')}. {cure}"
    return "Resume once there is, or run a later day to pass over this one."


def _late_actions(batch: Batch, market: MarketView, run: Run) -> tuple[Bar, ...]:
    """The splits and dividends of earlier days that were settled without a bar, oldest first."""
    former = {event.to: event.ticker for event in run.terms.mandate.events if event.to}

    def was_skipped(bar: Bar) -> bool:
        last = market.last_bar(bar.ticker) or market.last_bar(former.get(bar.ticker, ""))
        return last is not None and last.day < bar.day < run.day

    late = (bar for bar in batch.bars if (bar.dividend or bar.split != 1) and was_skipped(bar))
    return tuple(sorted(late, key=lambda bar: (bar.day, bar.ticker)))


def _restatements(batch: Batch, market: MarketView, context: Context, run: Run) -> Iterator[Restatement]:
    mandate, all_fills = run.terms.mandate, context.record.books.fills() if batch.corrections else []
    for ticker in sorted({bar.ticker for bar in batch.corrections}):
        changed, names = {bar.day: bar for bar in batch.corrections if bar.ticker == ticker}, mandate.names_of(ticker)
        fills = tuple(fill for fill in all_fills if fill.ticker in names)
        # The benchmark is bought at the second day's open.
        days = list(context.record.runs.digests()) if ticker == mandate.benchmark else []
        benchmark_from = date.fromisoformat(days[2]) if len(days) > 2 else None
        if first := min(filter(None, (benchmark_from, *(fill.day for fill in fills[:1]))), default=None):
            since = (
                bar for bar in market.history(ticker) if bar.day in changed or (bar.day > min(changed) and bar.dividend)
            )
            by_day = {
                bar.day: replace(bar, ticker=ticker) for bar in (*market.splits(names), *since) if bar.day >= first
            }
            was = tuple(by_day[day] for day in sorted(by_day))
            if (now := tuple(changed.get(bar.day, bar) for bar in was)) != was:
                yield Restatement(ticker, was, now, fills, benchmark_from)


def _doubts(state: CycleState, context: Context, flags: Sequence[Flag], priced: Collection[str]) -> Iterator[Doubt]:
    run, opening = state["run"], state["opening"].settlement
    if not opening or (not priced and context.calendar.is_guessed(run.day)):  # that is a holiday
        return
    mandate, flagged = run.terms.mandate, set()
    for flag in (flag for flag in flags if flag.doubt):
        day_before = context.record.steps.get(str(context.calendar.previous_day(flag.day)), SETTLE)
        names = mandate.names_of(flag.ticker)
        if flag.doubt and day_before and (shares := sum(map(day_before.book.shares, names))):
            last = context.market(run).last_bar(flag.ticker)
            flagged |= names if not last or flag.day > last.day else set()  # the flag already explains the gap
            yield Doubt(flag.ticker, flag.day, to_cents(shares * flag.doubt), f"{flag.problem}. {flag.cure}")
    for ticker, held in opening.book.positions.items():
        present = replace(mandate, universe=(ticker,)).on(run.day).universe  # none if it is cashed out today
        if present and present[0] not in priced and ticker not in flagged:
            last = context.market(run).last_bar(present[0]) or context.market(run).last_bar(ticker)
            since = last.day if last else run.day
            cure = "If it was delisted, taken over or renamed, declare that under [[events]] in fund.toml."
            yield Doubt(present[0], since, held.value, f"it has had no price since {since}. {cure}")
