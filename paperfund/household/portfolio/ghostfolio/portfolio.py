"""A running Ghostfolio. It does its own pricing, so only news comes from elsewhere."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from urllib.parse import quote as escaped

from paperfund.fund.currencies import main_unit
from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.market_data import Headline
from paperfund.household.portfolio.amounts import ZERO, known, or_unknown
from paperfund.household.portfolio.base import Activity, Deal, ExchangeRate, IndexReturn, Performance, Quote, Snapshot
from paperfund.household.portfolio.cache import TimedCache
from paperfund.household.portfolio.exchange_rates import asked_unit
from paperfund.household.portfolio.ghostfolio import replies
from paperfund.household.portfolio.ghostfolio.client import Client, NotFound, Reply
from paperfund.household.portfolio.ghostfolio.validation import HIDDEN, NO_RATE, activities_of, snapshot_of
from paperfund.household.portfolio.new_activity import NewActivity
from paperfund.household.portfolio.periods import DAY, local_today, past_day, span
from paperfund.household.portfolio.prices import Prices, asked_symbol
from paperfund.household.portfolio.trades import deal_of, put_in_by, results_since_the_start
from paperfund.household.portfolio.warnings import listed

_SECONDS_KEPT = 30
_ONLY_TOTALS = "A Ghostfolio server gives no figures for {}. Ask about its export instead."
# In UTC: the same day from Hawaii to New Zealand.
_TIME_OF_AN_ENTRY = "10:30:00.000Z"


class Ghostfolio:
    source = "your Ghostfolio"

    def __init__(self, url: str, token: str, prices: Prices, today: date | None = None) -> None:
        self._client, self._prices, self._fixed_today = Client(url, token), prices, today
        self._recent = TimedCache(_SECONDS_KEPT)

    @property
    def currency(self) -> str:
        return self._get(replies.User, "v1/user").settings.base_currency

    def snapshot(self, day: date | None = None, account: str = "") -> Snapshot:
        if account or past_day(day, self._today()) < self._today():
            raise FundError(_ONLY_TOTALS.format("a past day, or for one account's holdings"))
        return self._recent.get(
            "snapshot",
            lambda: snapshot_of(self._details(), self._accounts(), self.activities(), self.currency, self._today()),
        )

    def activities(self) -> Sequence[Activity]:
        return self._recent.get(
            "activities",
            lambda: tuple(activities_of(self._orders()[1], self._accounts(), self.currency, self._today())),
        )

    def unread(self) -> Sequence[str]:
        return ()

    def deals(self) -> Sequence[Deal]:
        """In shares as they were entered, since Ghostfolio does not list splits."""
        own = {order.profile.symbol for order in self._orders()[1] if order.profile.data_source == "MANUAL"}
        trades = (each for each in self.activities() if each.kind in ("buy", "sell") and each.quantity != 0)
        return [deal_of(each, each.quantity, each.symbol in own) for each in trades]

    def performance(self, period: str, account: str = "") -> Performance:
        start, end = span(period, self._today())
        if account or not period.isalnum():
            raise FundError(_ONLY_TOTALS.format("one account, or for a period of your own"))
        reply = self._get(replies.PerformanceReply, "v2/portfolio/performance", range=period)
        if not reply.began or (began := next((each.day for each in self.activities()), reply.began.date())) > end:
            raise FundError(f"Nothing was held or traded in the period to {end}. Ask for another period.")
        first = max(start + DAY, began)
        faults = [warning for warning in self.snapshot().warnings if warning.endswith(NO_RATE)]
        if reply.has_errors or reply.errors:
            unpriced = listed(error.symbol for error in reply.errors or ()) or "some holdings"
            faults.append(f"Ghostfolio lacks prices for {unpriced} and counts them as unchanged.")
        if faults:
            return Performance(first, end, warnings=(*faults, "So performance is unknown."))
        settings = self._get(replies.User, "v1/user").settings
        gain = None if settings.is_restricted_view or settings.view_mode == "ZEN" else reply.performance.gain
        # From the activities, since the dividends route rescales its amounts in restricted view and does not say so.
        paid = [each for each in self.activities() if each.kind == "dividend" and start < each.day <= end]
        withheld = sum((or_unknown(each.fee_in_base) for each in paid), ZERO)  # which Ghostfolio takes off its gain
        dividends = sum((or_unknown(each.amount_in_base) for each in paid), -withheld)
        unconverted = ("Some dividends have no exchange rate, so their sum is unknown.",) if dividends.is_nan() else ()
        # What was held at a later start has a value that Ghostfolio does not give.
        stocks = results_since_the_start(self.activities(), self.snapshot()) if period == "max" else None
        return Performance(
            first,
            end,
            known(or_unknown(gain) + (ZERO if withheld.is_nan() else withheld)),
            known(dividends),
            put_in_by(each for each in self.activities() if each.day <= end) if start < began else None,
            warnings=(HIDDEN,) if gain is None else unconverted,
            stocks=stocks,
            ghostfolio_rate=None if reply.performance.rate is None else float(reply.performance.rate),
        )

    def index_return(self, index: str, start: date, end: date) -> IndexReturn:
        raise FundError(_ONLY_TOTALS.format("a comparison with a benchmark"))

    def quote(self, symbol: str) -> Quote:
        wanted, held = symbol.strip().casefold(), (each.asset_profile for each in self._details().holdings)
        profile = next((each for each in held if wanted in (each.symbol.casefold(), each.name.casefold())), None)
        ticker, origin = profile.symbol if profile else asked_symbol(symbol), profile and profile.data_source
        reply = self._price(f"v1/symbol/{escaped(origin or 'YAHOO', safe='')}/{escaped(ticker, safe='')}")
        if not (reply.market_price and reply.currency) or reply.market_price == 1:
            raise FundError(f"Ghostfolio has no quote for {ticker}, or only its stand-in of 1. Check the spelling.")
        currency, per_unit = main_unit(reply.currency)
        name = (profile and profile.name) or ticker
        return Quote(ticker, name, reply.market_price / per_unit, currency, self._today(), self.source)

    def rate(self, first: str, second: str, day: date | None = None) -> ExchangeRate:
        (one, per_one), (other, per_other), day = asked_unit(first), asked_unit(second), day or self._today()
        value = Decimal(1) if one == other else self._price(f"v1/exchange-rate/{one}-{other}/{day}").market_price
        if not value or (value == 1 and one != other):
            raise FundError(
                f"Ghostfolio has no rate from {one} to {other} for {day}, or only its stand-in of 1. "
                "Ask for an earlier day, or add the currency in Ghostfolio."
            )
        return ExchangeRate(value * per_other / per_one, day, self.source)

    def news(self, symbol: str) -> Sequence[Headline]:
        return self._prices.last_weeks_news(symbol, self._today())

    def record(self, entry: NewActivity) -> None:
        """Sends it once. The error says whether it may have been recorded."""
        self._recent.forget()  # the reads below then renew the login, and find the route
        body: dict[str, object] = {
            "type": entry.kind.upper(),
            "symbol": entry.symbol,
            "dataSource": entry.data_source,
            "currency": entry.currency,
            "date": f"{entry.day}T{_TIME_OF_AN_ENTRY}",
            "quantity": float(entry.quantity),
            "unitPrice": float(entry.unit_price),
            "fee": float(entry.fee),
        }
        if entry.account:
            body["accountId"] = self._account_id(entry.account)
        route = self._orders()[0]
        try:
            self._client.post_once(route, body)
        finally:
            self._recent.forget()

    def _today(self) -> date:
        return self._fixed_today or local_today()

    def _get(self, shape: type[Reply], path: str, **query: str) -> Reply:
        return self._recent.get((path, *query.values()), lambda: self._client.get(shape, path, query))

    def _details(self) -> replies.Details:
        return self._get(replies.Details, "v1/portfolio/details")

    def _accounts(self) -> list[replies.HeldAccount]:
        return self._get(replies.Accounts, "v1/account").accounts

    def _orders(self) -> tuple[str, list[replies.ActivityReply]]:
        """Also the route under which this version keeps them."""
        try:
            return "v1/activities", self._get(replies.ActivitiesReply, "v1/activities").activities
        except NotFound:
            return "v1/order", self._get(replies.ActivitiesReply, "v1/order").activities

    def _price(self, path: str) -> replies.PriceReply:
        try:
            return self._get(replies.PriceReply, path)
        except NotFound:
            return replies.PriceReply()

    def _account_id(self, name: str) -> str:
        accounts = self._accounts()
        matches = [account.id for account in accounts if account.name.casefold() == name.casefold()]
        if len(matches) != 1:
            raise BadInput(
                f"{'Several accounts are' if matches else 'No account is'} named {name!r}, so nothing was recorded. "
                f"Ghostfolio has: {listed(account.name for account in accounts) or 'none'}."
            )
        return matches[0]
