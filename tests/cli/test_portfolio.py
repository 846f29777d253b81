from datetime import UTC, date, datetime
from threading import Event

import pytest

from paperfund.ask.topics import open_prices
from paperfund.household.portfolio.loader import open_portfolio
from tests.support.fake_ghostfolio import TOKEN, FakeGhostfolio
from tests.support.fake_yahoo import UNREACHABLE, FakeYahoo
from tests.support.funds import Fund, flat, paperfund
from tests.support.portfolios import row, write_export

DAYS = ("2024-06-26", "2024-06-27", "2024-06-28")
BOUGHT = row("BUY", 10, 90, DAYS[0])


@pytest.fixture(autouse=True)
def yahoo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    split = flat(100, DAYS, _2024_06_27={"open": 50, "close": 50, "split": 2})
    with FakeYahoo({"AAA": split, "VOD.L": flat(90, DAYS)}, datetime(2024, 6, 29, tzinfo=UTC)) as fake:
        yield fake


def test_yahoo_gives_prices_splits_names_and_news(tmp_path, yahoo):
    yahoo.currencies["VOD.L"], yahoo.profiles["AAA"] = "GBp", ("Alder", "Energy")
    yahoo.news["AAA"] = [{"title": "Alder splits", "pubDate": "2024-06-27T12:00:00Z"}]
    own = row("BUY", 1, 5, DAYS[0], "Boat", dataSource="MANUAL")
    path = write_export(tmp_path, [BOUGHT, row("BUY", 100, 0.8, DAYS[0], "VOD.L", currency="GBP"), own], base="GBP")
    portfolio = open_portfolio([str(path)], open_prices(None, None), {}, today=date(2024, 6, 28))
    alder, vodafone, _ = portfolio.snapshot().holdings
    assert alder.name == "Alder"
    assert alder.sector == "Energy"
    assert alder.quantity == 20
    assert alder.price == 50
    assert vodafone.value == 90
    assert [headline.text for headline in portfolio.news("AAA")] == ["Alder splits"]
    assert yahoo.asked("chart") == ["AAA", "VOD.L"]


def test_without_yahoo_holdings_are_at_cost_and_it_is_soon_left_alone(tmp_path, yahoo):
    yahoo.fail(UNREACHABLE, "chart")
    shown = paperfund("portfolio", write_export(tmp_path, [BOUGHT | {"symbol": f"A{n}"} for n in range(30)]), "--json")
    assert shown.json["value"] == "27000"
    assert "The request to Yahoo failed" in shown.json["warnings"][0]
    assert len(set(yahoo.asked("chart"))) < 10


def test_a_yahoo_that_never_answers_is_not_waited_for(tmp_path, yahoo, monkeypatch):
    released = Event()
    monkeypatch.setattr("paperfund.market.yahoo.source.fetch_chart", lambda *_: released.wait(30))
    monkeypatch.setattr("paperfund.market.yahoo.retries._TIMEOUT_SECONDS", 0.01)
    shown = paperfund("portfolio", write_export(tmp_path, [BOUGHT]))
    released.set()
    assert shown.code == 0
    assert "The request to Yahoo failed" in shown.err


def test_no_prices_tells_yahoo_nothing(tmp_path, yahoo):
    shown = paperfund("portfolio", write_export(tmp_path, [BOUGHT]), "--no-prices")
    assert "$900.00" in shown.out
    assert "AAA: no price" in shown.err
    assert yahoo.requests == []


def test_prices_come_from_the_folder_before_the_fund(tmp_path, yahoo):
    fund, path = Fund(tmp_path / "fund"), write_export(tmp_path, [BOUGHT])
    (tmp_path / "AAA.csv").write_text("date,close\n2024-06-28,95\n")
    (holding,) = fund("portfolio", path, "--json").json["holdings"]
    assert [holding[name] for name in ("name", "quantity", "currency", "cost")] == ["Alder", "10", "USD", "900"]
    assert holding["value"] == "1000"
    assert fund("portfolio", path, "--json", "--prices", tmp_path).json["value"] == "950"
    assert yahoo.requests == []


def test_a_funds_own_source_gives_prices(tmp_path):
    fund = Fund(tmp_path / "fund", data={"source": "python"}, python={"file": "own.py"})
    fund.write(
        "own.py",
        "from datetime import date\nfrom paperfund import Bar, MarketSource\n"
        "class Own(MarketSource):\n"
        "    def bars(self, ticker, first, last):\n        return [Bar(ticker, date(2024, 6, 28), 97)]\n"
        "source = Own()\n",
    )
    assert fund("portfolio", write_export(tmp_path, [BOUGHT]), "--json").json["value"] == "970"


def test_a_running_ghostfolio_with_its_token_in_a_dot_env(tmp_path, monkeypatch):
    monkeypatch.delenv("GHOSTFOLIO_TOKEN", raising=False)
    (tmp_path / ".env").write_text(f"GHOSTFOLIO_TOKEN={TOKEN}\n")
    with FakeGhostfolio() as server:
        shown = paperfund("portfolio", server.url)
    assert all(figure in shown.out for figure in ("Value $10,000.00", "€1,600.00", "Depot"))


def test_bad_input_exits_with_2(tmp_path):
    path = write_export(tmp_path, [BOUGHT])
    for arguments in (["absent.csv"], [path, "--prices", "absent"], [path, "--currency", "dollars"]):
        assert paperfund("portfolio", *arguments).code == 2


def test_rates_newer_than_the_banks_come_from_yahoo(tmp_path, yahoo):
    yahoo.bars["GBPUSD=X"], yahoo.currencies["VOD.L"] = flat(2, DAYS), "GBp"
    (tmp_path / "rates.txt").write_text("Date,USD,GBP\n2024-01-10,1,0.8\n")
    path, secrets = (
        write_export(tmp_path, [row("BUY", 100, 0.8, DAYS[0], "VOD.L", currency="GBP")]),
        {"ECB_RATES_FILE": "rates.txt"},
    )
    snapshot = open_portfolio([str(path)], open_prices(None, None), secrets, today=date(2024, 6, 28)).snapshot()
    assert snapshot.value == 180
    assert snapshot.warnings == ()
