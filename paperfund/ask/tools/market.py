"""Tools on the market: quotes, exchange rates and news."""

from typing import Annotated

from pydantic import Field

from paperfund.ask.tools.base import TINY_PRICE, Arguments, Day, PortfolioTools, price_in_full
from paperfund.ask.tools.evidence import PORTFOLIO, Evidence
from paperfund.ask.tools.symbols import Symbol, called, resolve, subject_for
from paperfund.fund.analysis.metrics import Metric

_HEADLINES = 5

Currency = Annotated[str, Field(pattern="^[A-Za-z]{3}$", description="A code such as EUR")]


class SymbolArguments(Arguments):
    symbol: Symbol


class CurrencyPairArguments(Arguments):
    sell: Currency
    buy: Currency
    day: Day = None


class MarketTools(PortfolioTools):
    def quote(self, asked: SymbolArguments) -> Evidence:
        """A stock's latest price."""
        quote = self.portfolio.quote(resolve(asked.symbol, self.names(), or_any_ticker=True))
        found = Evidence(quote.source, quote.day, self.portfolio.currency, is_current=True)
        subject = subject_for(quote.symbol, quote.name)
        if quote.currency == found.currency and quote.price >= TINY_PRICE:
            found.say(f"The price of {called(subject)} is {{}}.", found.figure(subject, "close", quote.price))
        else:  # a fact is in the portfolio's currency, and shown to four places
            price = price_in_full(quote.price, quote.currency)
            found.say("{}", found.words(subject, "price", f"The price of {called(subject)} is {price}."))
        found.say("{}", found.words(subject, "price_date", f"That is as of {quote.day}."))
        return found

    def exchange_rate(self, asked: CurrencyPairArguments) -> Evidence:
        """How much of the `buy` currency one unit of the `sell` currency gives."""
        rate = self.portfolio.rate(asked.sell, asked.buy, asked.day)
        found = Evidence(rate.source, rate.day, self.portfolio.currency, is_current=not asked.day)
        found.warnings += rate.warnings
        pair = f"{asked.sell} to {asked.buy}"
        name = f"rate_{asked.sell}_{asked.buy}_{rate.day:%Y%m%d}"
        metric = Metric(name, f"{pair} rate", "figure", f"{asked.buy} for one {asked.sell}")
        found.say(f"The {pair} rate on {rate.day} is {{}}.", found.figure(PORTFOLIO, metric, rate.value))
        return found

    def news(self, asked: SymbolArguments) -> Evidence:
        """The last week's headlines on a stock."""
        names = self.names()
        symbol = resolve(asked.symbol, names, or_any_ticker=True)
        subject = subject_for(symbol, names.get(symbol, symbol))
        found = Evidence("news", self.today(), self.portfolio.currency, is_current=True)
        for number, item in enumerate(self.portfolio.news(symbol)[:_HEADLINES], start=1):
            day = item.published.date()
            found.say(f"{day}: {{}}", found.quote(subject, f"headline_{number}", item.text, day, item.publisher))
        if not found.lines:
            found.say("{}", found.words(subject, "no_news", f"No recent headline on {called(subject)} is known."))
        return found
