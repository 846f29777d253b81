import shutil
from datetime import UTC, datetime

from tests.experiments.lab import Lab
from tests.support.fake_yahoo import FakeYahoo
from tests.support.funds import paperfund, trading_days, wandering


def test_a_variant_is_the_backtest_that_the_fund_would_have_had(tmp_path):
    lab = Lab(tmp_path, desk={"memory": True})
    lab.fund.write_news(("AAA", "2024-05-31T12:00:00Z", 'Alder says "no", twice'))
    lab.fund.write_filings("AAA,2024-05-01,2023-04-01,2024-03-31,annual,1000000,50000,1.25")
    lab.fund.write("data/signals.csv", "ticker,date,buzz\nAAA,2024-05-30,3.5\n")
    lab.fund.write("notes/2024-05-01-alder.md", "Alder keeps its word.")
    assert lab.fund("backtest", "--from", "2024-06-03", "--to", "2024-06-04", "--out", tmp_path / "plain").code == 0
    lab.write({"base": {}})
    assert "Estimated cost: about $0.00" in lab.run("--estimate").err

    for folder in ("data", "notes"):  # from here on there is only the snapshot
        shutil.rmtree(lab.fund.folder / folder)
    assert lab.run().code == 0

    # The digests cover every input, so nothing was lost or bent on its way through the snapshot.
    assert lab.read("base.1", "export") == paperfund("export", "--fund", tmp_path / "plain").json
    folder = lab.out / "backtests" / "base.1"
    for command in (["status"], ["show"], ["verify"], ["site", "--out", tmp_path / "site"]):
        assert paperfund(*command, "--fund", folder).code == 0


def test_yahoo_is_needed_only_for_the_snapshot(tmp_path):
    lab = Lab(tmp_path, data={"source": "yahoo", "path": "nothing"})
    days = trading_days("2023-05-01", "2024-07-31")
    prices = {ticker: wandering(seed, days, splits=0) for seed, ticker in enumerate(("AAA", "BBB", "CCC", "SPY"))}
    lab.write({"base": {}})
    with FakeYahoo(prices, datetime(2024, 8, 1, tzinfo=UTC)):
        assert lab.run("--estimate").code == 0
        assert lab.fund("backtest", "--from", "2024-06-03", "--to", "2024-06-04", "--out", tmp_path / "plain").code == 0
    assert lab.run().code == 0
    ours, plain = lab.read("base.1", "export"), paperfund("export", "--fund", tmp_path / "plain").json
    assert ours["fills"]
    assert ours["fills"] == plain["fills"]
    assert ours["nav"] == plain["nav"]


OWN_SOURCE = """
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from paperfund import Bar, MarketSource

class Mine(MarketSource):
    def bars(self, ticker, first, last):
        with Path(__file__).with_name("asked").open("a") as log:
            log.write(ticker)
        days = (last - timedelta(days=back) for back in range(10))
        return [] if ticker == "CCC" else [Bar(ticker, day, Decimal("1E+2")) for day in days if day.weekday() < 5]

source = Mine()
"""


def test_no_variant_asks_the_owners_source(tmp_path):
    lab = Lab(tmp_path, data={"source": "python"}, python={"file": "mine.py"})
    lab.fund.write("mine.py", OWN_SOURCE)
    lab.fund.configure(fund={"universe": ["CCC", *(f"T{number}" for number in range(9))]})
    lab.write({"base": {}, "quiet": {"desk": {"debate_rounds": 0}}})
    assert lab.run("--estimate", "--json").json["variants"].keys() == {"base", "quiet"}
    (lab.fund.folder / "asked").unlink()
    result = lab.run()
    assert result.code == 0, result.err
    assert not (lab.fund.folder / "asked").exists()
