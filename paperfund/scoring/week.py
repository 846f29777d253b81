"""A finished week as facts, from which its letter is written."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from math import nan

from paperfund.fund.accounting.book import Book
from paperfund.fund.accounting.orders_and_fills import Fill
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.facts import FUND, Fact, number_facts
from paperfund.fund.analysis.price_history import PriceHistory
from paperfund.fund.decisions.meeting import Decision
from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import Bar, Company
from paperfund.fund.money import Cents
from paperfund.fund.runs import DECIDE, FETCH, SETTLE, Settlement
from paperfund.stores.fund.record import Record

_RETURN_DAYS = 5
_EXIT_RULES = {"stop_loss": "the stop-loss", "take_profit": "the take-profit", "trim": "the limit on its size"}


@dataclass(frozen=True)
class Week:
    day: date  # its last trading day
    mandate: Mandate
    opening: Book  # at the close of the week before
    settlements: Sequence[Settlement]
    navs: Mapping[date, Cents]  # of the last few weeks, oldest first
    bars: Sequence[Bar]  # of the same weeks
    companies: Mapping[str, Company]
    source: str
    decisions: Mapping[str, Decision] = field(default_factory=dict)  # behind the week's fills, by run


def week_start(day: date) -> date:
    """Sunday, since some exchanges trade from Sunday to Thursday."""
    return day - timedelta(days=day.isoweekday() % 7)


def brief_week(week: Week) -> Briefing:
    book, day, benchmark = week.settlements[-1].book, week.day, week.mandate.benchmark
    fills, gains = [fill for settlement in week.settlements for fill in settlement.fills], _gains(week)
    navs = list(week.navs.values())
    fund = {
        "nav": book.nav / 100,
        "cash_weight": book.cash / book.nav,
        "return_5d": book.nav / navs[-_RETURN_DAYS - 1] - 1 if len(navs) > _RETURN_DAYS else nan,
        "return_since_inception": book.nav / 100 / float(week.mandate.capital) - 1,
    }
    facts = number_facts(FUND, "the fund", fund, day, "book")
    stocks = sorted({*book.positions, *(fill.ticker for fill in fills)})
    companies = {ticker: week.companies.get(ticker) or Company(ticker, ticker) for ticker in (*stocks, benchmark)}
    for ticker, value in _returns(week, list(dict.fromkeys((*book.positions, benchmark)))).items():
        if ticker != benchmark or len(navs) > _RETURN_DAYS:  # the fund has too few days to compare
            facts += number_facts(ticker, companies[ticker].name, {"return_5d": value}, day, week.source)
    since = {"return_since_fund_began": float(week.settlements[-1].benchmark.level - 1)}
    facts += number_facts(benchmark, companies[benchmark].name, since, day, "book")
    for ticker in stocks:
        held, traded = book.positions.get(ticker), Counter[str]()
        for fill in fills:
            if fill.ticker == ticker:
                traded["bought_shares" if fill.side == "buy" else "sold_shares"] += fill.shares
        holding = {"shares_held": book.shares(ticker), "weight": held.value / book.nav if held else 0}
        holding["gain_this_week"] = sum(gains[name] for name in week.mandate.names_of(ticker)) / 100
        facts += number_facts(ticker, companies[ticker].name, holding, day, "book")
        facts += number_facts(ticker, companies[ticker].name, traded, day, "the week's fills")
        facts += _reasons(week, companies[ticker], [fill for fill in fills if fill.ticker == ticker])
    return Briefing(day, week.mandate, tuple(companies[ticker] for ticker in stocks), tuple(facts), (), {})


def _reasons(week: Week, company: Company, fills: Sequence[Fill]) -> list[Fact]:
    """Of the stock's last trade by decision, and of its last by a limit."""
    facts = {}
    for fill in fills:
        decision, names = week.decisions.get(fill.run_id), week.mandate.names_of(fill.ticker)
        views = (target.thesis.prose for target in (decision.targets if decision else ()) if target.ticker in names)
        metric = "exit_rule" if fill.reason in _EXIT_RULES else "trade_reason"
        if words := _EXIT_RULES.get(fill.reason) or (fill.reason == "decision" and next(views, "")):
            ticker, day = company.ticker, date.fromisoformat(fill.run_id)
            facts[metric] = Fact(f"{ticker}.{metric}", ticker, company.name, metric, words, "text", day, "the record")
    return list(facts.values())


def _gains(week: Week) -> Counter[str]:
    """Each stock's gain in cents, realised or not, with dividends and after costs."""
    gains = Counter({ticker: held.value for ticker, held in week.settlements[-1].book.positions.items()})
    gains.subtract({ticker: held.value for ticker, held in week.opening.positions.items()})
    for entry in (entry for settlement in week.settlements for entry in settlement.entries):
        gains[entry.ticker] += entry.cash
    return gains


def _returns(week: Week, tickers: list[str]) -> dict[str, float]:
    days = sorted({*week.navs, *(bar.day for bar in week.bars)})
    if len(days) <= _RETURN_DAYS:
        return {}
    prices = PriceHistory()
    prices.add(week.bars)
    closes = prices.adjusted_closes(days, tickers)
    returns = zip(tickers, (closes[-1] / closes[-_RETURN_DAYS - 1] - 1).tolist(), strict=True)
    return {ticker: value for ticker, value in returns if ticker in prices.on(week.day)}


def week_briefing(record: Record, day: date) -> Briefing:
    run = record.runs.get(day.isoformat())
    assert run is not None
    mandate, since = run.terms.mandate, day - timedelta(days=21)  # five trading days, across any holiday
    navs = record.books.navs_between(since, day)
    settlements = [record.steps.require(d.isoformat(), SETTLE) for d in navs if d >= week_start(day)]
    bars = record.inputs.bars_between([*settlements[-1].book.positions, mandate.benchmark], since, day)
    source = record.steps.require(run.run_id, FETCH).source
    previous_day = max((d for d in navs if d < week_start(day)), default=None)
    opening = record.steps.require(str(previous_day), SETTLE).book if previous_day else Book()
    ordered_by = {fill.run_id for settlement in settlements for fill in settlement.fills}
    decisions = {run_id: decision for run_id in ordered_by if (decision := record.steps.get(run_id, DECIDE))}
    companies = record.inputs.companies()
    return brief_week(Week(day, mandate, opening, settlements, navs, bars, companies, source, decisions))
