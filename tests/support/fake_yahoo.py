"""Yahoo's servers as a transport inside yfinance, so that its real parser runs and nothing leaves the process."""

import json
from collections import defaultdict
from contextlib import ExitStack
from datetime import UTC, date, datetime, time
from fractions import Fraction
from unittest.mock import patch
from urllib.parse import parse_qsl, unquote, urlsplit
from zoneinfo import ZoneInfo

import numpy
import requests
from requests.adapters import BaseAdapter

from paperfund.market.yahoo.yfinance_setup import load_yfinance

PRICES = ("open", "high", "low", "close")
NEW_YORK = ZoneInfo("America/New_York")
OPEN, CLOSE = time(9, 30, tzinfo=NEW_YORK), time(16, tzinfo=NEW_YORK)

# Replies for `fail`: a status and a body, or an exception.
LIMITED = (429, "Too Many Requests")
BROKEN = (500, {"chart": {"result": None, "error": {"code": "Internal Server Error", "description": "Try again"}}})
UNREACHABLE = requests.ConnectionError("no route to https://query2.finance.yahoo.com/?crumb=secret")
NOT_FOUND = (
    404,
    {"chart": {"result": None, "error": {"code": "Not Found", "description": "No data found, symbol may be delisted"}}},
)


class FakeYahoo(BaseAdapter):
    """Takes bars as traded, by ticker and then ISO day, and serves them as Yahoo would at `now`.

    A price of None is served as null. Every attribute may be changed while it runs.
    """

    def __init__(self, bars_by_ticker, now):
        super().__init__()
        self.bars, self.now = dict(bars_by_ticker), now
        self.currencies = defaultdict(lambda: "USD")
        self.funds = {"SPY"}
        self.profiles = {}  # ticker: (name, sector)
        self.news = defaultdict(list)  # ticker: [{"title", "pubDate", and perhaps "summary" and "provider"}]
        self.recorded = {}  # ticker: a chart reply to serve as it is
        self.unfinished = False  # whether the last day has no prices yet, as happens overnight
        self.requests = []  # (kind, ticker, query)
        self.waits = []  # the seconds that were not slept
        self._faults = []

    def __enter__(self):
        data = load_yfinance().data
        self._session = requests.Session()
        self._session.trust_env = False
        for scheme in ("https://", "http://"):
            self._session.mount(scheme, self)
        self._exit = ExitStack()
        # Every request of yfinance's goes through one shared object.
        self._exit.enter_context(patch.dict(data.SingletonMeta._instances, clear=True))
        self._exit.enter_context(patch("paperfund.market.yahoo.retries.sleep", self.waits.append))
        self._exit.callback(data.YfData.cache_get.cache_clear)
        data.YfData(session=self._session)
        return self

    def __exit__(self, *_):
        self._exit.close()

    def fail(self, reply, kind=None, ticker=None, times=float("inf")):
        """Gives `reply` to requests of a kind ("chart", "news", "profile") and ticker, or to all of them."""
        self._faults.append({"reply": reply, "kind": kind, "ticker": ticker, "left": times})

    def recover(self):
        self._faults.clear()

    def asked(self, kind):
        """The tickers, once for each request."""
        return sorted(ticker for asked, ticker, _ in self.requests if asked == kind)

    def send(self, request, **_):
        kind, ticker, query = _understood(request)
        self.requests.append((kind, ticker, query))
        reply = self._fault(kind, ticker) or getattr(self, f"_{kind}")(ticker, query)
        if isinstance(reply, Exception):
            raise reply
        response = requests.Response()
        response.status_code, body = reply
        response._content = (body if isinstance(body, str) else json.dumps(body)).encode()
        response.url, response.request, response.encoding = request.url, request, "utf-8"
        return response

    def close(self):
        pass

    def _fault(self, kind, ticker):
        for fault in self._faults:
            if fault["left"] and fault["kind"] in (None, kind) and fault["ticker"] in (None, ticker):
                fault["left"] -= 1
                return fault["reply"]
        return None

    def _cookie(self, *_):
        self._session.cookies.set("A3", "cookie", domain=".yahoo.com", expires=2**32)
        return 200, ""

    def _crumb(self, *_):
        return 200, "secret"

    def _other(self, *_):
        return 200, {}

    def _profile(self, ticker, _):
        if ticker not in self.bars:
            return 404, {"quoteSummary": {"result": None, "error": {"code": "Not Found"}}}
        name, sector = self.profiles.get(ticker, (ticker, None))
        modules = {"quoteType": {"longName": name}, "assetProfile": {"sector": sector}}
        return 200, {"quoteSummary": {"result": [modules], "error": None}}

    def _news(self, ticker, _):
        stories = [story for story in self.news[ticker] if story["pubDate"] <= f"{self.now.astimezone(UTC):%FT%TZ}"]
        edges = [{"node": {"asset": _asset(story)}} for story in stories]
        return 200, {"data": {"lightyearList": {"main": {"edges": edges, "pageInfo": {"hasNextPage": False}}}}}

    def _chart(self, ticker, query):
        if ticker in self.recorded:
            return 200, self.recorded[ticker]
        if ticker not in self.bars:
            return NOT_FOUND
        meta = {
            "symbol": ticker,
            "currency": self.currencies[ticker],
            "instrumentType": "ETF" if ticker in self.funds else "EQUITY",
            "exchangeTimezoneName": NEW_YORK.key,
            "validRanges": ["1d", "5d", "1mo", "max"],
        }
        first, last = int(query.get("period1", 0)), int(query.get("period2", 2**32))
        rows = {stamp: row for stamp, row in self._restated(self.bars[ticker]) if first <= stamp < last}
        if self.unfinished and rows:
            last_row = rows[max(rows)]
            meta |= {"regularMarketTime": max(rows) + 23_400, "regularMarketPrice": last_row["close"]}
            if query.get("interval") == "1d":
                last_row |= dict.fromkeys(PRICES)
        result = {"meta": meta, "indicators": {"quote": [{}]}}
        if rows:
            quote = {name: [row[name] for row in rows.values()] for name in (*PRICES, "volume")}
            result |= {"timestamp": list(rows), "indicators": {"quote": [quote]}, "events": _events(rows)}
        return 200, {"chart": {"result": [result], "error": None}}

    def _restated(self, bars):
        """Each day that has opened, divided by the splits since, at six places and in single precision."""
        rows, factor = [], 1.0
        for day, bar in sorted(bars.items(), reverse=True):
            opens, closes = (datetime.combine(date.fromisoformat(day), at) for at in (OPEN, CLOSE))
            if opens > self.now:
                continue
            if closes > self.now:
                bar = bar | {"close": bar["open"]}
            row = {name: _single(bar.get(name), factor) for name in PRICES}
            row["volume"] = None if bar.get("volume") is None else round(int(bar["volume"]) * factor)
            row["dividend"] = round(float(bar.get("dividend", 0)) / factor, 6)
            row["paid_in"], row["split"] = bar.get("paid_in"), float(bar.get("split", 1))
            rows.append((int(opens.timestamp()), row))
            factor *= row["split"]
        return rows[::-1]


def _understood(request):
    url = urlsplit(request.url)
    query, last = dict(parse_qsl(url.query)), unquote(url.path.rsplit("/", 1)[-1])
    if request.method == "POST":
        return "news", json.loads(request.body)["variables"]["listInput"]["queryVariables"]["tickerSymbol"][0], query
    for mark, kind in (("/chart/", "chart"), ("/quoteSummary/", "profile"), ("getcrumb", "crumb"), ("//fc.", "cookie")):
        if mark in request.url:
            return kind, last, query
    return "other", last, query


def _single(price, factor):
    return None if price is None else float(numpy.float32(round(float(price) / factor, 6)))


def _events(rows):
    dividends, splits = {}, {}
    for stamp, row in rows.items():
        if row["dividend"]:
            currency = {"currency": row["paid_in"]} if row["paid_in"] else {}
            dividends[stamp] = {"date": stamp, "amount": row["dividend"]} | currency
        if row["split"] != 1:
            ratio = Fraction(row["split"]).limit_denominator(10_000)
            splits[stamp] = {"date": stamp, "numerator": ratio.numerator, "denominator": ratio.denominator}
    return {"dividends": dividends, "splits": splits}


def _asset(story):
    attributes = {"publishTime": story["pubDate"], "summary": story.get("summary"), "provider": story.get("provider")}
    return {"__typename": "Story", "id": "id", "title": story["title"], "contentAttributes": attributes}
