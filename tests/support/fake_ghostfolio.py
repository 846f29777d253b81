"""A stand-in for Ghostfolio on loopback, written from a description of its API. It has never met a real one."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, unquote, urlsplit

TOKEN = "stand-in-security-token"
EXCLUDED = "f2e868af-8333-459f-b161-cbc6544c24bd"
DRAFT = "0c077abd-eca2-4cbb-818c-6cefbf2d169a"
HANG_UP = "hang up"

_ACCEPTED = {"type", "symbol", "currency", "date", "quantity", "unitPrice", "fee", "dataSource", "accountId", "comment"}
_AMOUNTS = {"quantity", "investment", "balance", "fee", "comment", "netPerformanceWithCurrencyEffect"}


def activity(kind, symbol, quantity, price, day, fee=0, account="broker", **more):
    fields = {"type": kind, "symbol": symbol, "quantity": quantity, "unitPrice": price, "fee": fee}
    return fields | {"date": f"{day}T00:00:00.000Z", "accountId": account} | more


class FakeGhostfolio:
    """In USD. It holds MSFT worth 4,000, SAP.DE worth 2,500 and VOD.L worth 1,500, with 2,000 in cash.

    Every attribute may be changed while it runs. Take a symbol out of `prices` for a price of 1, and a currency out
    of `rates` for a rate of 1. `old` serves the routes and fields of version 2.
    """

    def __init__(self, *, old=False, restricted=False):
        self.old, self.restricted, self.zen = old, restricted, False
        self.has_array = False  # as after 3.58
        self.assets = {
            "MSFT": ("Microsoft", "USD", "Technology"),
            "SAP.DE": ("SAP", "EUR", "Technology"),
            "VOD.L": ("Vodafone", "GBp", "Communication Services"),
        }
        self.prices = {"MSFT": 400, "SAP.DE": 200, "VOD.L": 100}
        self.rates = {"USD": 1, "EUR": 1.25, "GBP": 1.5, "GBp": 0.015}
        self.accounts = [
            {"id": "broker", "name": "Broker", "currency": "USD", "balance": 1500},
            {"id": "depot", "name": "Depot", "currency": "EUR", "balance": 400},
        ]
        self.activities = [
            activity("BUY", "MSFT", 10, 300, "2024-01-10", fee=5),
            activity("BUY", "SAP.DE", 10, 160, "2024-02-01", fee=4, account="depot"),
            activity("BUY", "VOD.L", 1000, 80, "2024-03-01"),
            activity("DIVIDEND", "MSFT", 10, 3, "2024-05-15"),
        ]
        self.writes = []  # (method, path, body) of everything but reads and logins, whether accepted or not
        self.requests = []  # (method, path)
        self.faults = {}  # (method, path): (status, body), (status, body, headers), or HANG_UP
        self.session = 1  # raise it to end the logins so far

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, method, path, query, body, authorization):
        is_login = (method, path) == ("POST", "/api/v1/auth/anonymous")
        self.requests.append((method, path))
        if method != "GET" and not is_login:
            self.writes.append((method, path, body))
        if (method, path) in self.faults:
            return self.faults[method, path]
        if is_login:
            return (201, {"authToken": f"jwt-{self.session}"}) if body == {"accessToken": TOKEN} else _error(403)
        if authorization != f"Bearer jwt-{self.session}":
            return _error(401)
        if method == "POST" and path == self._activities_route:
            if not body.keys() <= _ACCEPTED or (body["dataSource"] != "MANUAL" and body["symbol"] not in self.assets):
                return 400, {"error": "Bad Request", "message": ["The symbol is not known"]}
            self.activities.append(body)
            return 201, body | {"id": str(len(self.activities))}
        if query.keys() - {"range"}:
            return _error(400)
        content = self._read(path) if method == "GET" else None
        return _error(404) if content is None else (200, _redacted(content) if self.restricted else content)

    @property
    def _activities_route(self):
        return "/api/v1/order" if self.old else "/api/v1/activities"

    def _read(self, path):
        if path == self._activities_route:
            return {"activities": [self._order(each) for each in self.activities], "count": len(self.activities)}
        match path.split("/")[2:]:
            case ["v1", "user"]:
                view = {"isRestrictedView": self.restricted, "viewMode": "ZEN" if self.zen else "DEFAULT"}
                return {"settings": {"baseCurrency": "USD"} | view}
            case ["v1", "account"]:
                return {"accounts": [self._account(each) for each in self.accounts]}
            case ["v1", "portfolio", "details"]:
                return self._details()
            case ["v2", "portfolio", "performance"]:
                return self._performance()
            case ["v1", "symbol", _, symbol] if symbol in self.prices:
                return {"symbol": symbol, "currency": self.assets[symbol][1], "marketPrice": self.prices[symbol]}
            case ["v1", "exchange-rate", pair, _]:
                first, second = map(self.rates.get, pair.split("-"))
                return {"marketPrice": first / second if first and second else 1}
        return None

    def _profile(self, symbol):
        name, currency, sector = self.assets.get(symbol, (symbol, "USD", None))
        sectors = [{"name": sector, "weight": 1}] if sector else []
        return {"symbol": symbol, "name": name, "currency": currency, "dataSource": "YAHOO", "sectors": sectors}

    def _order(self, entered):
        profile = self._profile(entered["symbol"])
        rate = self.rates.get(entered.get("currency") or profile["currency"], 1)
        order = {"currency": None, "comment": None} | entered
        del order["symbol"]
        order["tags"] = [{"id": tag} for tag in entered.get("tags", ())]
        order["valueInBaseCurrency"] = entered["quantity"] * entered["unitPrice"] * rate
        order["feeInBaseCurrency"] = entered["fee"] * rate
        return order | {"SymbolProfile" if self.old else "assetProfile": profile}

    def _positions(self, account=None):
        """By symbol: quantity, and cost and value in USD."""
        held = {}
        for each in self.activities:
            counts = not (each.get("tags") or each.get("isDraft")) and account in (None, each.get("accountId"))
            if counts and each["type"] in ("BUY", "SELL"):
                quantity, cost = held.get(each["symbol"], (0, 0))
                change = each["quantity"] if each["type"] == "BUY" else -each["quantity"]
                price = cost / quantity if change < 0 < quantity else each["unitPrice"]
                held[each["symbol"]] = (quantity + change, cost + change * price)
        positions = {}
        for symbol, (quantity, cost) in held.items():
            rate = self.rates.get(self._profile(symbol)["currency"], 1)
            value = quantity * self.prices[symbol] if symbol in self.prices else cost
            positions[symbol] = (quantity, cost * rate, value * rate)
        return positions

    def _account(self, account):
        cash = account["balance"] * self.rates.get(account["currency"], 1)
        value = cash + sum(value for *_, value in self._positions(account["id"]).values())
        return account | {"balanceInBaseCurrency": cash, "valueInBaseCurrency": value}

    def _details(self):
        accounts, positions = [self._account(each) for each in self.accounts], self._positions()
        cash = sum(each["balanceInBaseCurrency"] for each in accounts)
        total, holdings = cash + sum(value for *_, value in positions.values()), {}
        for symbol, (quantity, cost, value) in (positions | {"USD": (0, cash, cash)}).items():
            profile = self._profile(symbol) | {"assetSubClass": "CASH" if symbol == "USD" else "STOCK"}
            holdings[symbol] = (profile if self.old else {"assetProfile": profile}) | {
                "quantity": quantity,
                "marketPrice": self.prices.get(symbol, 1),
                "investment": cost,
                "valueInBaseCurrency": value,
                "allocationInPercentage": value / total if total else 0,
            }
        shares = {
            each["id"]: {"valueInPercentage": each["valueInBaseCurrency"] / total} if self.restricted else {}
            for each in accounts
        }
        summary, has_error = {"liabilitiesInBaseCurrency": 0}, bool(positions.keys() - self.prices.keys())
        return {
            "holdings": list(holdings.values()) if self.has_array else holdings,
            "accounts": shares,
            "summary": summary,
            "hasError": has_error,
        }

    def _performance(self):
        """The same for every range: what is held, against its cost, less fees."""
        positions = self._positions()
        cost = sum(cost for _, cost, _ in positions.values())
        fees = sum(self._order(each)["feeInBaseCurrency"] for each in self.activities)
        gain = sum(value for *_, value in positions.values()) - cost - fees
        errors = [{"dataSource": "YAHOO", "symbol": symbol} for symbol in positions if symbol not in self.prices]
        figures = {
            "netPerformanceWithCurrencyEffect": None if self.zen else gain,
            "netPerformancePercentageWithCurrencyEffect": gain / cost if cost else 0,
        }
        began = min((each["date"] for each in self.activities), default=None)
        reply = {"performance": figures, "hasErrors": bool(errors), "errors": errors}
        return reply | {"firstOrderDate" if self.old else "dateOfFirstActivity": began}


class _Handler(BaseHTTPRequestHandler):
    def _handle(self):
        url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = (self.command, unquote(url.path), dict(parse_qsl(url.query)), json.loads(sent or "null"))
        reply = self.server.fake.answer(*request, self.headers.get("Authorization"))
        if reply == HANG_UP:
            return
        status, body, headers = (*reply, {})[:3]
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = _handle  # noqa: N815

    def log_message(self, *_):
        pass


def _error(status):
    return status, {"statusCode": status, "message": "Refused"}


def _redacted(content):
    if isinstance(content, list):
        return [_redacted(each) for each in content]
    if not isinstance(content, dict):
        return content
    return {
        name: None if name in _AMOUNTS or name.endswith("InBaseCurrency") else _redacted(value)
        for name, value in content.items()
    }
