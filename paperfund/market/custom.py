"""The base class for a user's own market source, and the adapter that validates its results as a `Source`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter, ValidationError

from paperfund.fund.errors import FundError
from paperfund.fund.market_data import Bar, Company, Filing, Headline
from paperfund.fund.validation import explain
from paperfund.market.source import Source, without_restatements
from paperfund.tabular import values

T = TypeVar("T", Bar, Headline, Filing, Company)

_ADAPTERS: dict[type, TypeAdapter[Any]] = {kind: TypeAdapter(kind) for kind in (Bar, Headline, Filing, Company)}


class MarketSource(ABC):
    """Subclass this. Only `bars` is needed, and whatever is outside the dates asked for is left out."""

    name = "own source"  # shown as the source of each price
    delay = timedelta(0)  # how long after the close a day's bars are final

    @abstractmethod
    def bars(self, ticker: str, first: date, last: date) -> Iterable[Bar]:
        """As traded, with both ends included."""

    def headlines(self, ticker: str, first: datetime, last: datetime) -> Iterable[Headline]:
        return ()

    def filings(self, ticker: str) -> Iterable[Filing]:
        return ()

    def company(self, ticker: str) -> Company | None:
        return None


class CustomSource(Source):
    def __init__(self, own: MarketSource) -> None:
        self._own, self.name, self.delay = own, values.text(own.name), own.delay

    def bars(self, after: Mapping[str, date], through: date) -> list[Bar]:
        found: dict[tuple[str, date], Bar] = {}
        for ticker, day in after.items():
            for bar in self._validated(Bar, self._own.bars, ticker, day + timedelta(days=1), through):
                if day < bar.day <= through and found.setdefault((ticker, bar.day), bar) != bar:
                    raise FundError(f"{self.name} gave two bars for {ticker} on {bar.day}. Give one.")
                if bar.split <= 0 or bar.dividend < 0:
                    raise FundError(f"{self.name} gave {ticker} an impossible split or dividend. No split is 1.")
        return [found[key] for key in sorted(found)]

    def headlines(self, tickers: Sequence[str], after: datetime, through: datetime) -> list[Headline]:
        found = {}
        for ticker in tickers:
            for item in self._validated(Headline, self._own.headlines, ticker, after, through):
                if item.published.tzinfo is None:
                    raise FundError(f"{self.name} gave a headline on {ticker} with no time zone. Give it one.")
                texts = map(values.text, (item.text, item.summary, item.publisher))
                clean = Headline(ticker, item.published.astimezone(UTC), *texts)
                if after < clean.published <= through and clean.text:
                    found[ticker, clean.published, clean.text] = clean
        return [found[key] for key in sorted(found)]

    def filings(self, tickers: Sequence[str], before: date) -> list[Filing]:
        given = [f for t in tickers for f in self._validated(Filing, self._own.filings, t) if f.filed < before]
        return without_restatements(given)

    def companies(self, tickers: Sequence[str]) -> list[Company]:
        given = (c for t in sorted(tickers) for c in self._validated(Company, self._company, t))
        return [Company(company.ticker, values.text(company.name), values.text(company.sector)) for company in given]

    def _company(self, ticker: str) -> Iterable[Company]:
        return filter(None, [self._own.company(ticker)])

    def _validated(self, kind: type[T], ask: Callable[..., Iterable[T]], ticker: str, *period: date) -> list[T]:
        """Calls the user's method and validates its items. A float becomes the decimal that it prints as."""
        try:
            given = list(ask(ticker, *period))
        except FundError:
            raise
        except Exception as error:  # its text could hold a password, and this message is published
            raise FundError(
                f"{self.name} failed with {type(error).__name__} when asked for a {kind.__name__} of {ticker}. "
                "Call it yourself to see where."
            ) from error
        what = f"{self.name} gave a bad {kind.__name__} for {ticker}"
        items: list[T] = []
        for item in given:
            if not isinstance(item, kind) or item.ticker != ticker:
                raise FundError(f"{what}. Give a paperfund.{kind.__name__} of the ticker that is asked for.")
            try:
                items.append(_ADAPTERS[kind].validate_python(_field_values(item)))
            except ValidationError as error:
                raise FundError(f"{what}. {explain(error.errors())} NaN counts as missing.") from error
        return items


def _field_values(item: Bar | Headline | Filing | Company) -> dict[str, object]:
    """The item's fields, with numpy numbers as decimals. NaN means unknown, and is left out."""
    given = {field.name: getattr(item, field.name) for field in fields(item)}
    given |= {name: Decimal(str(value)) for name, value in given.items() if isinstance(value, np.floating | np.integer)}
    return {name: value for name, value in given.items() if not (isinstance(value, float | Decimal) and value != value)}
