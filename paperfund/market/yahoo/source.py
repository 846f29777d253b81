"""Yahoo as a source for one command: each thing is fetched once, and then cached."""

from bisect import bisect_right
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from operator import attrgetter

from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.market_data import Bar, Company, Document, Filing, Flag, Headline
from paperfund.market.calendar import Calendar
from paperfund.market.edgar.client import Edgar
from paperfund.market.source import Source
from paperfund.market.yahoo.chart import YahooChart, fetch_chart
from paperfund.market.yahoo.news import fetch_company, fetch_headlines
from paperfund.market.yahoo.retries import Requester, YahooFailure

# A longer chart costs no more requests, so each reaches back to what is likely to be asked for next.
_RECENT = timedelta(days=100)
_NEW_TICKER_HISTORY = timedelta(days=2 * 366 + 14)
_MAX_LISTED = 10
_day = attrgetter("day")


@dataclass(frozen=True)
class _Fetched:
    since: date
    final_through: date  # as of the request: a bar that was unfinished then is never served from the cache
    chart: YahooChart | YahooFailure | None  # None for no such ticker


class YahooSource(Source):
    name = "yahoo"
    # Closing auctions settle late, and many exchanges reach Yahoo 15 or 20 minutes behind.
    delay = timedelta(minutes=30)

    def __init__(
        self,
        calendar: Calendar | None,
        currency: str | None,
        clock: Callable[[], datetime],
        *,
        companies: Mapping[str, Company],
        edgar: Edgar | None,
    ) -> None:
        """A portfolio has no `calendar` or `currency`: it gets unfinished bars, any currency and no retries."""
        self._calendar, self._currency, self._clock, self._edgar = calendar, currency, clock, edgar
        self._fetched: dict[str, _Fetched] = {}
        self._news: dict[str, list[Headline] | YahooFailure] = {}
        self._companies: dict[str, Company | YahooFailure | None] = dict(companies)
        self._chart_requests, self._news_requests, self._name_requests = (
            Requester(patient=bool(calendar)) for _ in range(3)
        )

    @property
    def problems(self) -> Mapping[str, str]:
        problems = {ticker: self._problem(fetched.chart) for ticker, fetched in self._fetched.items()}
        if failures := [news for news in self._news.values() if isinstance(news, YahooFailure)]:
            problems["news"] = f"No news came for {len(failures)} of {len(self._news)} tickers. {failures[0].value}"
        if self._edgar:
            problems["filings"] = self._edgar.problem
        return {key: problem for key, problem in problems.items() if problem}

    @property
    def flags(self) -> Sequence[Flag]:
        return [flag for ticker in sorted(self._fetched) if (chart := self._usable(ticker)) for flag in chart.flags]

    def check(self, tickers: Sequence[str], day: date, known: Container[str] = ()) -> None:
        new = [ticker for ticker in dict.fromkeys(tickers) if ticker not in known]
        self._fetch(dict.fromkeys(new, day - _NEW_TICKER_HISTORY), day)
        charts = {ticker: self._fetched[ticker].chart for ticker in new}
        faults = []
        if unknown := [ticker for ticker, chart in charts.items() if chart is None]:
            faults.append(
                f"Yahoo has no ticker {_listed(unknown)}. "
                "Spell it in fund.toml as Yahoo does, such as BRK-B or VOD.L, or take it out."
            )
        if foreign := [f"{ticker} ({code})" for ticker, chart in charts.items() if (code := self._foreign(chart))]:
            faults.append(
                f"The fund is in {self._currency}, but Yahoo quotes {_listed(foreign)} in another currency. "
                f"Use a listing in {self._currency}, or take it out of fund.toml."
            )
        if faults:
            raise BadInput(" ".join(faults))
        if failed := {ticker: chart for ticker, chart in charts.items() if isinstance(chart, YahooFailure)}:
            cause = next(iter(failed.values())).value
            raise FundError(f"Could not look up {_listed(list(failed))}. {cause} Check the connection, or try later.")

    def bars(self, after: Mapping[str, date], through: date) -> list[Bar]:
        self._fetch(after, through)
        found: list[Bar] = []
        for ticker in sorted(after):
            if chart := self._usable(ticker):
                last = min(through, self._fetched[ticker].final_through)
                start, end = (bisect_right(chart.bars, day, key=_day) for day in (after[ticker], last))
                found += chart.bars[start:end]
        return found

    def headlines(self, tickers: Sequence[str], after: datetime, through: datetime) -> list[Headline]:
        # Yahoo keeps only the newest few, so a past day would get only an arbitrary part of its news.
        if self._calendar and through < self._calendar.close_of(self._last_final_day()):
            return []
        self._news |= self._news_requests.ask(fetch_headlines, self._to_request(tickers, self._news))
        lists = (news for ticker in sorted(set(tickers)) if isinstance(news := self._news.get(ticker), list))
        return [headline for news in lists for headline in news if after < headline.published <= through]

    def filings(self, tickers: Sequence[str], before: date) -> list[Filing]:
        if self._edgar is None or self._currency != "USD":
            return []
        # Some funds file reports as companies do, and only the chart tells them apart.
        self._fetch({ticker: before for ticker in tickers if ticker not in self._fetched}, before)
        stocks = [ticker for ticker in tickers if (chart := self._usable(ticker)) and chart.is_stock]
        return self._edgar.filings(stocks, before)

    def documents(self, ticker: str, before: date) -> list[Document]:
        return self._edgar.documents(ticker, before) if self._edgar and self._currency == "USD" else []

    def paragraphs(self, document: Document) -> list[tuple[str, str]]:
        return self._edgar.paragraphs(document) if self._edgar else []

    def companies(self, tickers: Sequence[str]) -> list[Company]:
        self._companies |= self._name_requests.ask(fetch_company, self._to_request(tickers, self._companies))
        answers = (self._companies.get(ticker) for ticker in sorted(set(tickers)))
        return [company for company in answers if isinstance(company, Company)]

    def currencies(self, ticker: str) -> tuple[str, ...]:
        return (chart.currency,) if (chart := self._usable(ticker)) and chart.currency else ()

    def _fetch(self, after: Mapping[str, date], through: date) -> None:
        final = self._last_final_day()
        through = min(through, final)
        wanted = {
            ticker: min(since, through - _RECENT)
            for ticker, since in after.items()
            if self._needs_fetching(ticker, since, through)
        }
        charts = self._chart_requests.ask(lambda ticker: fetch_chart(ticker, wanted[ticker]), list(wanted))
        self._fetched |= {ticker: _Fetched(wanted[ticker], final, chart) for ticker, chart in charts.items()}

    def _needs_fetching(self, ticker: str, since: date, through: date) -> bool:
        if (fetched := self._fetched.get(ticker)) is None:
            return True
        return through > fetched.final_through or (since < fetched.since and self._usable(ticker) is not None)

    def _last_final_day(self) -> date:
        return self._calendar.latest_closed(self._clock() - self.delay) if self._calendar else date.max

    def _to_request(self, tickers: Sequence[str], answered: Container[str]) -> list[str]:
        if self._chart_requests.outage:
            return []
        unanswered = (ticker for ticker in dict.fromkeys(tickers) if ticker not in answered)
        return [ticker for ticker in unanswered if ticker not in self._fetched or self._fetched[ticker].chart]

    def _usable(self, ticker: str) -> YahooChart | None:
        chart = self._fetched[ticker].chart
        return chart if isinstance(chart, YahooChart) and not self._foreign(chart) else None

    def _foreign(self, chart: YahooChart | YahooFailure | None) -> str | None:
        """The chart's currency, if that is not the fund's."""
        return (
            chart.currency if isinstance(chart, YahooChart) and self._currency not in (None, chart.currency) else None
        )

    def _problem(self, chart: YahooChart | YahooFailure | None) -> str:
        if chart is None:
            return "Yahoo has no such ticker."
        if isinstance(chart, YahooFailure):
            return chart.value
        return f"Yahoo quotes it in {code}, not {self._currency}." if (code := self._foreign(chart)) else ""


def _listed(names: list[str]) -> str:
    rest = len(names) - _MAX_LISTED
    return ", ".join(names[:_MAX_LISTED]) + (f" and {rest} more" if rest > 0 else "")
