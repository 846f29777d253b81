"""Sources built on others: the owner's files over a live source, and a fallback for missing bars."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime

from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.market_data import UNCLASSIFIED, Bar, Company, Document, Filing, Flag, Headline
from paperfund.market.source import Source, check_extras

_NEVER = datetime.min.replace(tzinfo=UTC)


class LayeredSource(Source):
    def __init__(self, live: Source, supplied: Source | None, stored_news: Sequence[Headline] | None = None) -> None:
        """`stored_news` takes the place of the live source's, for a backtest."""
        self._live, self._supplied, self._stored_news = live, supplied, stored_news
        self.name, self.delay = live.name, live.delay

    @property
    def problems(self) -> Mapping[str, str]:
        return self._live.problems

    @property
    def flags(self) -> Sequence[Flag]:
        return self._live.flags

    def check(self, tickers: Sequence[str], day: date, known: Container[str] = ()) -> None:
        if self._supplied:  # read the files now, to report any error before the run has begun
            self._supplied.companies(tickers)
            self._supplied.filings(tickers, day)
            self._supplied.headlines(tickers, _NEVER, _NEVER)
            check_extras(self._supplied, tickers, day, known)
        self._live.check(tickers, day, known)

    def bars(self, after: Mapping[str, date], through: date) -> list[Bar]:
        return self._live.bars(after, through)

    def headlines(self, tickers: Sequence[str], after: datetime, through: datetime) -> list[Headline]:
        found = [
            item for item in self._stored_news or () if after < item.published <= through and item.ticker in tickers
        ]
        for source in filter(None, (self._supplied, self._live if self._stored_news is None else None)):
            found += source.headlines(tickers, after, through)
        distinct = {(item.ticker, item.published, item.text): item for item in reversed(found)}
        return [distinct[key] for key in sorted(distinct)]

    def filings(self, tickers: Sequence[str], before: date) -> list[Filing]:
        supplied = self._supplied.filings(tickers, before) if self._supplied else []
        covered = {filing.ticker for filing in supplied}
        live = self._live.filings([ticker for ticker in tickers if ticker not in covered], before)
        return sorted([*supplied, *live], key=lambda filing: (filing.ticker, filing.filed))

    def documents(self, ticker: str, before: date) -> list[Document]:
        return (self._supplied.documents(ticker, before) if self._supplied else []) or self._live.documents(
            ticker, before
        )

    def paragraphs(self, document: Document) -> list[tuple[str, str]]:
        if self._supplied and document in self._supplied.documents(document.ticker, date.max):
            return self._supplied.paragraphs(document)
        return self._live.paragraphs(document)

    def earnings_dates(self, tickers: Sequence[str], day: date) -> dict[str, date]:
        return self._supplied.earnings_dates(tickers, day) if self._supplied else {}

    def companies(self, tickers: Sequence[str]) -> list[Company]:
        companies = {company.ticker: company for company in self._live.companies(tickers)}
        for own in self._supplied.companies(tickers) if self._supplied else ():
            live = companies.get(own.ticker, own)
            name = live.name if own.name == own.ticker else own.name
            companies[own.ticker] = replace(
                own, name=name, sector=live.sector if own.sector == UNCLASSIFIED else own.sector
            )
        return [companies[ticker] for ticker in sorted(companies)]


class FallbackSource(Source):
    def __init__(self, first: Source, second: Source) -> None:
        self._first, self._second, self._served = first, second, set[str]()
        self.name, self.delay = first.name, first.delay

    @property
    def problems(self) -> Mapping[str, str]:
        more = self._second.problems
        unsolved = {name: problem for name, problem in self._first.problems.items() if name not in self._served}
        return {name: f"{unsolved.get(name, '')} {more.get(name, '')}".strip() for name in (*unsolved, *more)}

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

    def documents(self, ticker: str, before: date) -> list[Document]:
        return self._first.documents(ticker, before)

    def paragraphs(self, document: Document) -> list[tuple[str, str]]:
        return self._first.paragraphs(document)

    def earnings_dates(self, tickers: Sequence[str], day: date) -> dict[str, date]:
        return self._first.earnings_dates(tickers, day)

    def companies(self, tickers: Sequence[str]) -> list[Company]:
        return self._first.companies(tickers)
