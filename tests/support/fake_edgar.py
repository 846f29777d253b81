"""The SEC's list of companies and their facts, on a loopback port."""

import json
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from unittest.mock import patch

INDEX = "/files/company_tickers.json"
HANG_UP = (None, "")


def company_facts(*facts):
    """Each fact is (concept, start or None, end, value, form, filed), and then its unit if that is not USD."""
    concepts = {}
    for concept, start, end, value, form, filed, *unit in facts:
        fact = {"end": end, "val": value, "accn": f"{filed}-{form}", "form": form, "filed": filed}
        units = concepts.setdefault(concept, {"units": {}})["units"]
        units.setdefault(unit[0] if unit else "USD", []).append(fact | ({"start": start} if start else {}))
    return {"facts": {"us-gaap": concepts}}


class FakeEdgar:
    """Takes company facts by ticker; None for one that is listed but has none. Pass `url` as the base URL."""

    def __init__(self, facts_by_ticker):
        self._ciks = {ticker: cik for cik, ticker in enumerate(facts_by_ticker, 1000)}
        index = {str(cik): {"cik_str": cik, "ticker": ticker, "title": ticker} for ticker, cik in self._ciks.items()}
        self.replies = {INDEX: (200, index)}  # path: (status, body)
        self.replies |= {self.path(ticker): (200, facts) for ticker, facts in facts_by_ticker.items() if facts}
        self.requests = []  # (path, user agent)
        self.waits = []  # the seconds that were not slept

    def path(self, ticker):
        return f"/api/xbrl/companyfacts/CIK{self._ciks[ticker]:010d}.json"

    def __enter__(self):
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                fake.requests.append((self.path, self.headers["User-Agent"]))
                status, body = fake.replies.get(self.path, (404, "<Error>NoSuchKey</Error>"))
                if status:
                    self.send_response(status)
                    self.end_headers()
                    self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

            def log_message(self, *_):
                pass

        self._exit = ExitStack()
        server = self._exit.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self._exit.callback(server.shutdown)
        self._exit.enter_context(patch("paperfund.market.edgar.client.sleep", self.waits.append))
        self.url = f"http://127.0.0.1:{server.server_port}"
        return self

    def __exit__(self, *_):
        self._exit.close()
