"""Against a loopback server that answers as Tiingo's docs say."""

import json
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

import pytest

from tests.graph.test_yahoo_fund import evening
from tests.support.desk_server import target
from tests.support.fake_yahoo import LIMITED, FakeYahoo
from tests.support.funds import FREE, SECTORS, Fund, flat
from tests.support.loopback import serving

KEY = "tiingo-0123456789"
HALVED = {"open": 50, "close": 50}


def prices():
    return {ticker: flat() for ticker in (*SECTORS, "SPY")}


@pytest.fixture
def tiingo():
    state = SimpleNamespace(bars=prices(), asked=[], status=200)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(ticker := self.path.split("/")[3])
            is_known = self.headers["Authorization"] == f"Token {KEY}" and "startDate=" in self.path
            self.send_response(403 if not is_known else state.status if ticker in state.bars else 404)
            self.end_headers()
            rows = [
                bar | {"date": f"{day}T00:00:00.000Z", "divCash": bar["dividend"], "splitFactor": bar["split"]}
                for day, bar in state.bars.get(ticker, {}).items()
            ]
            self.wfile.write(
                json.dumps([{k: v for k, v in row.items() if k not in ("dividend", "split")} for row in rows]).encode()
            )

    with serving(Handler) as state.url:
        yield state


@pytest.fixture
def fund(tmp_path, tiingo, desk):
    desk.targets["2024-06-03"] = [target("AAA", 0.05)]
    fund = Fund(tmp_path, models=desk.models(), costs=FREE, desk={"debate_rounds": 0})
    fund.write(".env", f"TIINGO_API_KEY={KEY}\nTIINGO_BASE_URL={tiingo.url}\n")
    return fund


def sources(fund, day):
    return dict(fund.sql("SELECT ticker, source FROM bars WHERE day = ?", day))


def test_as_the_source_it_is_asked_once_for_each_stock(fund, tiingo):
    tiingo.bars["AAA"] = flat(_2024_06_05=HALVED | {"split": 2, "dividend": 0.25})
    fund.configure(data={"source": "tiingo"})
    fund.run("2024-06-03")
    assert sorted(tiingo.asked) == ["AAA", "BBB", "CCC", "SPY"]
    assert fund.run("2024-06-05")["nav"] == "1000250.00"
    assert {fact["source"] for fact in fund.export()["facts"] if fact["metric"] == "close"} == {"tiingo"}
    assert KEY.encode() not in (fund.folder / "fund.db").read_bytes()


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ("no key", 2, "TIINGO_API_KEY"),
        ("no ticker", 2, "no ticker BBB"),
        (403, 1, "refused the key"),
        (429, 1, "limiting"),
    ],
)
def test_its_faults_are_named(fund, tiingo, change, code, words):
    fund.configure(data={"source": "tiingo"})
    if change == "no key":
        fund.write(".env", f"TIINGO_BASE_URL={tiingo.url}\n")
    elif change == "no ticker":
        del tiingo.bars["BBB"]
    else:
        tiingo.status = change
    result = fund("run", "--date", "2024-06-03")
    assert result.code == code, result.err
    assert words in result.err, result.err


def test_it_stands_in_while_yahoo_refuses(fund, tiingo):
    fund.configure(data={"source": "yahoo", "fallback": "tiingo"})
    with FakeYahoo(prices(), evening("2024-06-03")) as yahoo:
        fund.run_at(yahoo.now)
        assert tiingo.asked == []
        yahoo.fail(LIMITED)
        assert fund.run_at(evening("2024-06-04")).status == "completed"
    assert [set(sources(fund, day).values()) for day in ("2024-06-03", "2024-06-04")] == [{"yahoo"}, {"tiingo"}]
    assert len(fund.fills()) == 1


@pytest.mark.parametrize(
    ("second", "nav", "orders"),
    [(HALVED, "975000.00", 1), (HALVED | {"split": 2}, "1000000.00", 0), ({}, "1000000.00", 0)],
    ids=["agrees", "knows of a split", "has another price"],
)
def test_it_settles_a_doubt(fund, tiingo, second, nav, orders):
    fund.configure(data={"fallback": "tiingo"})
    fund.write_prices("AAA", flat(_2024_06_05=HALVED))
    tiingo.bars["AAA"] = flat(_2024_06_05=second)
    shown = fund.run("2024-06-03", "2024-06-05")
    assert shown["nav"] == nav
    assert len(shown["orders"]) == orders
    assert shown["flags"] == []
    shown = fund.run("2024-06-06")
    assert shown["nav"] == nav
    assert shown["flags"] == []
    assert fund("verify").code == 0
