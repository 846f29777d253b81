"""From the day's market and book to the shortlist and the briefing."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from itertools import chain, zip_longest
from math import isnan, nan
from statistics import fmean
from zlib import crc32

import numpy as np

from paperfund.fund.accounting.book import Book
from paperfund.fund.accounting.orders_and_fills import Fill, Order, Rule
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.facts import FUND, Fact, number_facts
from paperfund.fund.analysis.fundamentals import filing_metrics
from paperfund.fund.analysis.indicators import YEAR, Floats, betas, book_risk, excess_returns, price_metrics
from paperfund.fund.analysis.metrics import LIMIT_METRICS, METRICS, RETURN_DAYS
from paperfund.fund.analysis.news import stories, story_facts, tickers_per_headline
from paperfund.fund.analysis.signals import Signals
from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import Bar, Company, Filing, Headline
from paperfund.fund.money import Cents

NEWS_WINDOW = timedelta(days=7)
# The metrics that are computed from the book and the mandate.
BOOK_METRICS = frozenset(
    {"nav", "cash", "cash_weight", "return_since_inception", "shares_held", "weight", "market_value", "avg_cost"}
    | {"unrealized_pnl", "vs_cost", "bought_shares", "sold_shares", "fill_price", *LIMIT_METRICS}
)
_HEADLINES_PER_STOCK = 3
_BOOK = "book"
_NEVER = datetime.min.replace(tzinfo=UTC)

_Metrics = dict[str, dict[str, float]]  # by metric, then by ticker
MIN_NEWCOMERS = 5


@dataclass(frozen=True)
class MarketDay:
    """All that is known of the market at a run's cut-off."""

    day: date
    source: str
    companies: dict[str, Company]  # every watched ticker, in the order of the columns below
    adjusted_closes: Floats
    bars: Mapping[str, Bar]
    headlines: Sequence[Headline]  # oldest first
    filings: Mapping[str, Sequence[Filing]]
    splits: Sequence[Bar]
    news_since: datetime = _NEVER  # the last decision's cut-off
    earnings: Mapping[str, date] = field(default_factory=dict)  # the next report's day, where it has been announced


@dataclass(frozen=True)
class FundDay:
    book: Book
    navs: Sequence[Cents]  # up to a year of them, ending today
    fills: Sequence[Fill]
    waiting: tuple[Order, ...]
    barred: Mapping[str, Rule]


def observe(mandate: Mandate, market: MarketDay, fund: FundDay, size: int, signals: Signals) -> Briefing:
    metrics = _market_metrics(market, mandate.benchmark)
    held = sorted({*fund.book.positions, *(order.ticker for order in fund.waiting)})
    candidates = [t for t in mandate.universe if t not in held and t not in fund.barred]
    headline_counts = Counter(headline.ticker for headline in market.headlines)
    shortlist = pick_shortlist(held, candidates, size, metrics, headline_counts, market.day)

    news, new = _news(market, shortlist, held)
    facts = [*_facts(mandate, market, fund, shortlist, metrics), *news]
    if own := {metric.name for metric in signals.metrics}:
        facts = [fact for fact in facts if fact.metric not in own]
        facts += signals.facts({t: market.companies[t].name for t in (*shortlist, mandate.benchmark)}, market.day)

    companies = tuple(market.companies[ticker] for ticker in shortlist)
    barred = {ticker: fund.barred[ticker] for ticker in shortlist if ticker in fund.barred}
    return Briefing(
        market.day, mandate, companies, tuple(facts), fund.waiting, barred, signals.metrics, new_headlines=new
    )


def facts_for(mandate: Mandate, market: MarketDay, fund: FundDay, shortlist: Sequence[str]) -> list[Fact]:
    """The facts for a shortlist that is already chosen."""
    return _facts(mandate, market, fund, shortlist, _market_metrics(market, mandate.benchmark))


def stock_facts(market: MarketDay, benchmark: str, only: Container[str] = METRICS) -> list[Fact]:
    """The prices and filings of every stock in `market`, as facts. Metrics that are not in `only` may be left out."""
    metrics = {name: values for name, values in _market_metrics(market, benchmark).items() if name in only}
    return [
        f for c in market.companies.values() for f in (*_price_facts(c, market, metrics), *_filing_facts(c, market))
    ]


def _facts(
    mandate: Mandate, market: MarketDay, fund: FundDay, shortlist: Sequence[str], metrics: _Metrics
) -> list[Fact]:
    facts = _fund_facts(mandate, market.day, fund)
    if mandate.benchmark not in shortlist:
        facts += _price_facts(market.companies[mandate.benchmark], market, metrics)
    for ticker in shortlist:
        company = market.companies[ticker]
        facts += _price_facts(company, market, metrics)
        facts += _filing_facts(company, market)
    for ticker in sorted({*shortlist, *(fill.ticker for fill in fund.fills)}):
        facts += holding_facts(market.companies.get(ticker) or Company(ticker, ticker), market.day, fund)
    facts += _context_facts(mandate, market, fund.book, shortlist, metrics)
    return facts + _sector_facts(shortlist, mandate, market, metrics, fund.book)


def _news(market: MarketDay, shortlist: Sequence[str], held: Sequence[str]) -> tuple[list[Fact], tuple[str, ...]]:
    """Each stock's best stories as facts, and the ids of the new ones, best first."""
    by_ticker, spread = dict[str, list[Headline]](), tickers_per_headline(market.headlines)
    for item in market.headlines:
        by_ticker.setdefault(item.ticker, []).append(item)
    facts, new = list[Fact](), dict[str, float]()
    for company in (market.companies[ticker] for ticker in shortlist):
        best = stories(company, by_ticker.get(company.ticker, []), spread, market.news_since)[:_HEADLINES_PER_STOCK]
        for number, story in enumerate(best, start=1):
            told = story_facts(company, story, number, market.source, with_summary=number == 1)
            facts += told
            new |= {told[0].id: story.score + (company.ticker in held)} if story.is_new else {}
    return facts, tuple(sorted(new, key=lambda id_: -new[id_]))


def _market_metrics(market: MarketDay, benchmark: str) -> _Metrics:
    tickers = list(market.companies)
    # A stock with no bar today has no current figures.
    traded = np.array([1.0 if ticker in market.bars else nan for ticker in tickers])
    arrays = {name: values * traded for name, values in price_metrics(market.adjusted_closes).items()}
    column = tickers.index(benchmark)
    excess = excess_returns(arrays, {name: values[column] for name, values in arrays.items()})
    excess["beta"] = betas(market.adjusted_closes, market.adjusted_closes[:, column]) * traded
    for values in excess.values():
        values[column] = nan
    return {name: dict(zip(tickers, values.tolist(), strict=True)) for name, values in (arrays | excess).items()}


def _price_facts(company: Company, market: MarketDay, metrics: _Metrics) -> list[Fact]:
    if not (bar := market.bars.get(company.ticker)):
        return []
    values = {"close": float(bar.close), "volume": nan if bar.volume is None else bar.volume}
    values |= {name: by_ticker[company.ticker] for name, by_ticker in metrics.items()}
    return number_facts(company.ticker, company.name, values, market.day, bar.source or market.source)


def _filing_facts(company: Company, market: MarketDay) -> list[Fact]:
    ticker, day = company.ticker, market.day
    due = {"days_to_earnings": (market.earnings[ticker] - day).days} if ticker in market.earnings else {}
    facts = number_facts(ticker, company.name, due, day, "the date that was announced")
    filings, bar = market.filings.get(ticker, ()), market.bars.get(ticker)
    splits = [split for split in market.splits if split.ticker == ticker] if filings else []
    if not (values := filing_metrics(filings, splits, day, float(bar.close) if bar else nan)):
        return facts
    newest, source = max(filings, key=lambda filing: filing.period_end), f"filings to {filings[-1].filed}"
    ending = f"the {'quarter' if 'revenue' in values else 'year'} to {newest.period_end}"
    facts += number_facts(ticker, company.name, values | {"report_age": (day - newest.filed).days}, day, source)
    return [*facts, Fact(f"{ticker}.report_period", ticker, company.name, "report_period", ending, "text", day, source)]


def holding_facts(company: Company, day: date, fund: FundDay) -> list[Fact]:
    values: dict[str, float] = {"shares_held": 0, "weight": 0}
    if held := fund.book.positions.get(company.ticker):
        values = {
            "shares_held": held.shares,
            "weight": held.value / fund.navs[-1],
            "market_value": held.value / 100,
            "avg_cost": float(held.average_cost),
            "unrealized_pnl": (held.value - held.cost) / 100,
            "vs_cost": held.value / held.cost - 1 if held.cost else nan,
        }
    for fill in fund.fills:
        if fill.ticker == company.ticker:
            metric = "bought_shares" if fill.side == "buy" else "sold_shares"
            values |= {metric: values.get(metric, 0) + fill.shares, "fill_price": float(fill.price)}
    return number_facts(company.ticker, company.name, values, day, _BOOK)


def _fund_facts(mandate: Mandate, day: date, fund: FundDay) -> list[Fact]:
    nav, cash = fund.navs[-1], fund.book.cash
    series = price_metrics(np.array(fund.navs, dtype=float)[:, None])
    values = {
        "nav": nav / 100,
        "cash": cash / 100,
        "cash_weight": cash / nav,
        "return_since_inception": nav / 100 / float(mandate.capital) - 1,
        "drawdown": nav / max(fund.navs[-YEAR:]) - 1,
    }
    values |= {m: float(series[m][0]) for m in ("volatility_20d", *(f"return_{n}d" for n in RETURN_DAYS))}
    limits = {m: float(limit) for m in LIMIT_METRICS if (limit := getattr(mandate.limits, m)) is not None}
    return number_facts(FUND, "the fund", values, day, _BOOK) + number_facts(FUND, "the fund", limits, day, "mandate")


def _context_facts(
    mandate: Mandate, market: MarketDay, book: Book, shortlist: Sequence[str], metrics: _Metrics
) -> list[Fact]:
    nav = book.nav
    weights = np.array([book.positions[t].value / nav if t in book.positions else 0 for t in market.companies])
    volatility, correlations = book_risk(market.adjusted_closes, weights)
    trends = [value > 0 for ticker in mandate.universe if not isnan(value := metrics["vs_sma_200"][ticker])]
    values = {"book_volatility": volatility, "breadth": fmean(trends or [nan])}
    facts = number_facts(FUND, "the fund", values, market.day, market.source)
    for company, correlation in zip(market.companies.values(), correlations.tolist(), strict=True):
        if company.ticker in shortlist and company.ticker in market.bars:
            values = {"book_correlation": correlation}
            facts += number_facts(company.ticker, company.name, values, market.day, market.source)
    return facts


def _sector_facts(
    shortlist: Sequence[str], mandate: Mandate, market: MarketDay, metrics: _Metrics, book: Book
) -> list[Fact]:
    weights = dict.fromkeys(sorted({market.companies[ticker].sector for ticker in shortlist}), 0.0)
    nav = book.nav
    for ticker, held in book.positions.items():
        weights[market.companies[ticker].sector] += held.value / nav
    returns: dict[str, list[float]] = {}
    for ticker in mandate.universe:
        if not isnan(value := metrics["return_20d"][ticker]):
            returns.setdefault(market.companies[ticker].sector, []).append(value)
    facts = []
    for sector, weight in weights.items():
        facts += number_facts(sector, sector, {"weight": weight}, market.day, _BOOK)
        mean = {"return_20d": fmean(returns.get(sector, [nan]))}
        facts += number_facts(sector, sector, mean, market.day, "mean of the universe's stocks in the sector")
    return facts


def pick_shortlist(
    held: Sequence[str],
    candidates: Sequence[str],
    size: int,
    metrics: Mapping[str, Mapping[str, float]],
    headline_counts: Mapping[str, int],
    day: date,
) -> list[str]:
    """Every holding, then the top of each ranking in turn, so that no one style is favoured."""

    def ranked(metric: str, sign: int) -> list[str]:
        values = metrics[metric]
        return sorted((t for t in candidates if not isnan(values[t])), key=lambda t: sign * values[t])

    day_moves = metrics["return_1d"]
    rankings = (
        ranked("return_60d", -1),  # momentum
        ranked("drawdown", +1),  # out of favour
        sorted((t for t in candidates if headline_counts.get(t)), key=lambda t: -headline_counts[t]),
        ranked("volatility_20d", +1),  # steady
        sorted((t for t in candidates if not isnan(day_moves[t])), key=lambda t: -abs(day_moves[t])),
        # A daily shuffle, so that a stock that leads no ranking is still seen now and then.
        sorted(candidates, key=lambda t: crc32(f"{day}{t}".encode()) * 2654435761 % 2**32),
    )
    in_turn = dict.fromkeys(chain.from_iterable(zip_longest(*rankings)))
    newcomers = [ticker for ticker in in_turn if ticker is not None]
    return sorted([*held, *newcomers[: max(size - len(held), MIN_NEWCOMERS)]])
