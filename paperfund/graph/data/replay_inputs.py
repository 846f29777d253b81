"""Selects the least market data that a run's replay needs, so that no more has to be published."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date

from paperfund.desk.blind import MASKED
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.facts import FUND, Fact
from paperfund.fund.analysis.indicators import CLOSES_NEEDED
from paperfund.fund.analysis.price_history import DAYS_KEPT, KnownMarket
from paperfund.fund.analysis.replay_inputs import Close, ReplayInputs, close_of
from paperfund.fund.decisions.track_record import memory_facts
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.fund.market_data import UNCLASSIFIED, Bar
from paperfund.fund.runs import (
    DECIDE,
    FETCH,
    OBSERVE,
    PROTECT,
    RECALL,
    REPLAY_INPUTS,
    RESOLVE,
    SETTLE,
    Opening,
    Run,
)
from paperfund.guardrails.grounding.gate import Gate
from paperfund.stores.fund.record import Record
from paperfund.stores.fund.runs import StoredSteps


def already_published(record: Record) -> KnownMarket:
    """The market data in the public record. Only recent runs are read, since older prices are outside the window."""
    market = KnownMarket()
    for day, inputs in record.steps.recent(REPLAY_INPUTS, DAYS_KEPT):
        market.add(day, inputs)
    return market


def whole_inputs(run: Run, steps: StoredSteps, market: KnownMarket, next_day: date, next_open: date) -> ReplayInputs:
    """The replay inputs with every fact, and with no prices: those are in `market`."""
    if (protection := steps.get(PROTECT)) and protection.orders:  # the calendar may have changed since
        fill_on = protection.orders[0].fill_on
        if protection.orders[0].reason == "start":
            next_day, next_open = min(next_day, fill_on), fill_on
        else:
            next_day, next_open = fill_on, fill_on if next_open == next_day else next_open
    priced = market.prices.on(run.day)
    inputs = ReplayInputs(next_day, next_open, unpriced=tuple(t for t in run.terms.mandate.universe if t not in priced))
    if fetched := steps.get(FETCH):
        inputs = replace(inputs, late=fetched.late, corrections=fetched.corrections, restatements=fetched.restatements)
    if briefing := steps.get(OBSERVE):
        recollection = steps.get(RECALL)
        facts = (*briefing.facts, *memory_facts(recollection.recalled if recollection else ()))
        aliases = {fact.subject: fact.name[len(fact.subject) + 2 : -1] for fact in facts if fact.source == MASKED}
        inputs = replace(inputs, shortlist=briefing.shortlist, facts=facts, signals=briefing.signals, aliases=aliases)
    return inputs


def gate_of(run: Run, inputs: ReplayInputs) -> Gate:
    """The grounding gate over the facts as the desk saw them, which in a blind run use aliases."""
    alias = {ticker: alias for alias, ticker in inputs.aliases.items()}
    shortlist = tuple(
        replace(company, ticker=alias.get(company.ticker, company.ticker)) for company in inputs.shortlist
    )
    facts = tuple(fact for fact in inputs.facts if fact.subject not in alias)
    return Gate.of(Briefing(run.day, run.terms.mandate, shortlist, facts, (), {}, inputs.signals))


def public_inputs(
    run: Run, steps: StoredSteps, opening: Opening, full: ReplayInputs, market: KnownMarket, published: KnownMarket
) -> ReplayInputs:
    cited = gate_of(run, full).facts_behind(steps.passages())
    facts = tuple(fact for fact in full.facts if fact.id in cited)
    metrics, traded = {fact.metric for fact in facts}, _traded_tickers(run, steps, opening)
    bars = _bars(run, opening, traded, facts, full.aliases, market.prices.on(run.day))
    needed = _closes_needed(run, steps, facts, full.aliases, market)
    earlier = market.window[-2::-1]
    stored = [market.prices.on(run.day), *map(market.prices.on, earlier)]
    known = [bars, *map(published.prices.on, earlier)]
    closes = {ticker: _new_closes(ticker, days, stored, known) for ticker, days in sorted(needed.items())}
    corrections = (each for each in full.corrections if each.shares or each.bar.ticker in traded)
    return replace(
        full,
        window=() if market.window == published.usual_window(run.day) else tuple(market.window),
        sectors={t: sector for t, sector in sorted(market.sectors.items()) if published.sectors.get(t) != sector},
        closes={ticker: each for ticker, each in closes.items() if each},
        bars=tuple(bars.values()),
        late=tuple(_trimmed(bar, with_open=True) for bar in full.late if bar.ticker in traded),
        corrections=tuple(replace(each, bar=_trimmed(each.bar, with_open=True)) for each in corrections),
        restatements=tuple(
            replace(each, was=_trimmed_for_splits(each.was), now=_trimmed_for_splits(each.now))
            for each in full.restatements
        ),
        shortlist=full.shortlist if facts else (),
        facts=facts,
        signals=tuple(signal for signal in full.signals if signal.name in metrics),
    )


def _traded_tickers(run: Run, steps: StoredSteps, opening: Opening) -> set[str]:
    """The benchmark, and whatever was held, ordered or asked for."""
    mandate, decision = run.terms.mandate, steps.get(DECIDE)
    tickers = {mandate.benchmark, *(target.ticker for target in (decision.targets if decision else ()))}
    tickers |= set() if opening.settlement else dict(mandate.start_with).keys()
    for settlement in filter(None, (opening.settlement, steps.get(SETTLE))):
        tickers |= settlement.book.positions.keys()
    return _with_new_names(run, tickers | {order.ticker for order in opening.waiting})


def _with_new_names(run: Run, tickers: Iterable[str]) -> set[str]:
    names = set(tickers)
    for event in run.terms.mandate.events:
        names |= {event.to} if event.to and event.ticker in names else set()
    return names


def _bars(
    run: Run,
    opening: Opening,
    traded: set[str],
    facts: Sequence[Fact],
    aliases: Mapping[str, str],
    today: Mapping[str, Bar],
) -> dict[str, Bar]:
    """Today's bars, with an open only if something can trade at it, and a volume if it caps a fill or is cited."""
    ordered = _with_new_names(run, (order.ticker for order in opening.waiting))
    with_volume = ordered | {aliases.get(fact.subject, fact.subject) for fact in facts if fact.metric == "volume"}
    opens_matter = bool(ordered) or bool(opening.settlement and opening.settlement.benchmark.close is None)
    return {
        ticker: _trimmed(
            bar, with_open=ticker in traded and (opens_matter or bar.split != 1), with_volume=ticker in with_volume
        )
        for ticker in sorted(traded | with_volume)
        if (bar := today.get(ticker))
    }


def _trimmed(bar: Bar, *, with_open: bool, with_volume: bool = False) -> Bar:
    volume = bar.volume if with_volume else None
    return replace(bar, open=bar.open if with_open else None, high=None, low=None, volume=volume)


def _trimmed_for_splits(bars: Iterable[Bar]) -> tuple[Bar, ...]:
    return tuple(_trimmed(bar, with_open=bar.split != 1) for bar in bars)


def _closes_needed(
    run: Run, steps: StoredSteps, facts: Sequence[Fact], aliases: Mapping[str, str], market: KnownMarket
) -> dict[str, int]:
    """How many of the latest closes the replay needs, by ticker."""
    mandate, today, needed = run.terms.mandate, market.prices.on(run.day), dict[str, int]()

    def need(tickers: Iterable[str], days: int) -> None:
        needed.update({ticker: max(days, needed.get(ticker, 0)) for ticker in tickers})

    for fact in facts:
        if fact.metric == "breadth":
            need((ticker for ticker in mandate.universe if ticker in today), CLOSES_NEEDED[fact.metric])
        if fact.metric.startswith("book_") and (settlement := steps.get(SETTLE)):
            need(settlement.book.positions, CLOSES_NEEDED.get(fact.metric, 0))
        if fact.subject != FUND and (days := CLOSES_NEEDED.get(fact.metric)):
            subject = aliases.get(fact.subject, fact.subject)
            sector = (t for t in mandate.universe if market.sectors.get(t, UNCLASSIFIED) == subject)
            need((ticker for ticker in (subject, *sector) if ticker in today), days)
            need([mandate.benchmark] if fact.metric.startswith(("excess_", "beta")) else [], days)
    if resolution := steps.get(RESOLVE):
        forecast = (outcome.ticker for outcome in resolution.outcomes)
        need(_with_new_names(run, (mandate.benchmark, *forecast)), FORECAST_DAYS + 1)
    return needed


def _new_closes(
    ticker: str, count: int, stored: Sequence[Mapping[str, Bar]], published: Sequence[Mapping[str, Bar]]
) -> tuple[Close, ...]:
    """`stored` and `published` have each day's bars, newest first."""
    closes = []
    for age, (bars, public) in enumerate(zip(stored, published, strict=True), start=1):
        if ticker in bars:
            bar, known = bars[ticker], public.get(ticker)
            if known is None or known.dividend != bar.dividend or known.split != bar.split:
                closes.append(close_of(bar))
            if age >= count:  # a day with no bar repeats the close before it, so that one is needed too
                break
    return tuple(reversed(closes))
