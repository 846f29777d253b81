"""A source, with a second one for the bars that it lacks."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime

from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.market_data import Bar, Company, Filing, Flag, Headline
from paperfund.market.source import Source


class FallbackSource(Source):
    def __init__(self, first: Source, second: Source) -> None:
        self._first, self._second, self._served = first, second, set[str]()
        self.name, self.delay = first.name, first.delay

    @property
    def problems(self) -> Mapping[str, str]:
        more = self._second.problems
        unmended = {name: problem for name, problem in self._first.problems.items() if name not in self._served}
        return {name: f"{unmended.get(name, '')} {more.get(name, '')}".strip() for name in (*unmended, *more)}

    @property
    def flags(self) -> Sequence[Flag]:
        return self._first.flags

    def check(self, tickers: Sequence[str], day: date, known: Container[str] = ()) -> None:
        try:
            self._first.check(tickers, day, known)
        except BadInput:
            raise
        except FundError:
            self._second.check(tickers, day, known)

    def bars(self, after: Mapping[str, date], through: date) -> list[Bar]:
        found = {(bar.ticker, bar.day): bar for bar in self._first.bars(after, through)}
        lacking = {ticker: day for ticker, day in after.items() if day < through and (ticker, through) not in found}
        for bar in self._second.bars(lacking, through):
            found.setdefault((bar.ticker, bar.day), replace(bar, source=self._second.name))
            self._served |= {bar.ticker} if bar.day == through else set()
        return [found[key] for key in sorted(found)]

    def headlines(self, tickers: Sequence[str], after: datetime, through: datetime) -> list[Headline]:
        return self._first.headlines(tickers, after, through)

    def filings(self, tickers: Sequence[str], before: date) -> list[Filing]:
        return self._first.filings(tickers, before)

    def companies(self, tickers: Sequence[str]) -> list[Company]:
        return self._first.companies(tickers)
