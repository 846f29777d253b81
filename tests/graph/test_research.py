"""`paperfund research`, on rules and on scripted replies."""

import re
from datetime import UTC, datetime

import pytest

from tests.support.desk_server import argument, auditing
from tests.support.fake_edgar import FakeEdgar, company_facts
from tests.support.fake_yahoo import FakeYahoo
from tests.support.funds import Fund, paperfund, trading_days, wandering

DAYS = trading_days("2023-05-01", "2024-06-14")
PASSAGE = "A recall of our heaters <script>alert(1)</script> would cost us the [trust](http://x.example) of dealers."


def scripted(request):
    fields = request.schema["properties"]
    if "problems" in fields:
        return auditing("because of a strike")(request)
    if "texts" in fields:
        return {"texts": []}
    if "look_ups" in fields:
        asked = [{"kind": "filings", "query": "recall"}, {"kind": "peers"}, {"kind": "prices", "query": "2024-01-02"}]
        found = [
            {"topic": "risks"} | argument("I would watch the dealers.", "AAA.passage_1"),
            {"topic": "valuation"} | argument("It has moved.", "AAA.return_since_20240102", "BBB.close"),
            {"topic": "results"} | argument("Sales fell because of a strike.", "AAA.revenue_20240331"),
        ]
        return {"look_ups": asked, "findings": found}
    if "points" in fields:
        return {"points": [argument("I could see it either way.", "AAA.beta")]}
    wrong_if = ["AAA.excess_return_60d < -90%", "AAA.close > 0"]
    return {
        "conclusion": argument("I lean towards it.", "AAA.revenue", "AAA.passage_1"),
        "probability": 0.55,
        "wrong_if": wrong_if,
    }


@pytest.fixture
def fund(tmp_path, desk):
    prices = {ticker: wandering(seed, DAYS, splits=0) for seed, ticker in enumerate(("AAA", "BBB", "SPY"))}
    fund = Fund(tmp_path, prices, models=desk.models())
    fund.write("data/filings/AAA/2024-03-01-10-K.txt", PASSAGE)
    fund.write_filings(
        "AAA,2024-02-01,2023-10-01,2023-12-31,quarterly,8000000,700000,1",
        "AAA,2024-05-01,2024-01-01,2024-03-31,quarterly,9000000,900000,1",
        "AAA,2024-06-03,2024-04-01,2024-06-01,quarterly,7777000,1,1",
    )
    desk.reply = scripted
    return fund


def report(fund, *more):
    result = fund("research", "aaa", "--date", "2024-06-03", "--out", fund.folder / "out", *more)
    assert result.code == 0, result.err
    return [(fund.folder / "out" / name).read_text(encoding="utf-8") for name in ("report.html", "report.md")]


def test_with_rules_it_is_a_fact_sheet_that_calls_no_model(fund, desk):
    html, markdown = report(fund, "--model", "rules")
    assert not desk.requests
    assert "Alder's quarterly revenue is [\\$9.00 million](#fact-AAA.revenue)." in markdown
    assert html.count('class="chart') == 2
    assert "7.78" not in html  # filed on the day itself


def test_a_report_goes_through_the_gate_and_changes_only_the_funds_spend(fund, desk):
    html, markdown = report(fund)
    assert len(desk.requests) == 7
    assert "No look-up is left." in desk.requests[2].task
    assert "strike" not in html + markdown
    assert "Withheld by the fact check: unsupported cause" in markdown
    assert "over a year:** 55%\n\n**Wrong if** its 60-day excess return is below -90% (now [" in markdown
    assert [name for name, rows in fund.export().items() if rows and name != "version"] == ["calls"]
    assert "AAA" not in str(fund.sql("select * from attempts"))


def test_every_link_has_its_source_and_a_filing_stays_text(fund):
    html, markdown = report(fund)
    for text in (html, markdown):
        assert set(re.findall(r'#fact-([\w.]+)[")]', text)) == set(re.findall(r'id="fact-([\w.]+)"', text))
    assert "10-K of 1 March 2024" in html
    assert markdown.count("A recall of our heaters") == 1
    assert "<script>alert" not in html + markdown
    assert "](http" not in markdown.replace("\\]", "")


def test_a_withheld_conclusion_has_no_probability(fund, desk):
    false = {"conclusion": argument("It is up because of a strike.", "AAA.close")}
    desk.reply = lambda request: scripted(request) | (false if "conclusion" in request.schema["properties"] else {})
    assert "55%" not in report(fund)[1]


def test_a_report_on_a_past_day_reads_only_dated_notes(fund, desk):
    fund.configure(desk={"memory": True})
    fund.write("notes/later.md", "Alder collapsed in July.")
    fund.write("notes/2024-05-01-mine.md", "Alder looks dear.")
    remember = {"look_ups": [{"kind": "memory", "query": "Alder"}]}
    desk.reply = lambda request: scripted(request) | (remember if "look_ups" in request.schema["properties"] else {})
    report(fund)
    assert "looks dear" in desk.requests[1].task
    assert "collapsed" not in desk.requests[1].task


def test_it_stops_at_its_budget(fund, desk):
    result = fund("research", "AAA", "--date", "2024-06-03", "--out", fund.folder / "out", "--budget", "0.001")
    assert result.code == 1
    assert "Raise --budget" in result.err
    assert not desk.requests


@pytest.mark.parametrize(("ticker", "words"), [("../x", "is not a ticker"), ("ZZZ", "no price file for ZZZ")])
def test_a_bad_ticker_is_refused(fund, ticker, words):
    result = fund("research", ticker, "--date", "2024-06-03")
    assert result.code == 2
    assert words in result.err


def test_with_no_fund_it_reads_yahoo_and_edgar(tmp_path, monkeypatch, set_clock):
    now, prices = (
        datetime(2024, 6, 3, 22, tzinfo=UTC),
        {t: wandering(n, DAYS, splits=0) for n, t in enumerate(("AAA", "SPY"))},
    )
    facts = company_facts(("Revenues", "2024-01-01", "2024-03-31", 9_000_000, "10-Q", "2024-05-01"))
    listed = {
        "form": "8-K",
        "filingDate": "2024-04-20",
        "accessionNumber": "1-2",
        "primaryDocument": "",
        "items": "2.02",
    }
    release = "Revenue growth in the quarter was driven by demand for garden heaters in the north."
    with FakeYahoo(prices, now), FakeEdgar({"AAA": facts}) as sec:
        sec.replies["/submissions/CIK0000001000.json"] = (
            200,
            {"filings": {"recent": {k: [v] for k, v in listed.items()}}},
        )
        sec.replies["/Archives/edgar/data/1000/12/1-2.txt"] = (
            200,
            f"<TYPE>EX-99.1<TEXT><html><body><p>{release}</p></body></html></TEXT>",
        )
        monkeypatch.setenv("SEC_CONTACT", "me@example.com")
        monkeypatch.setenv("SEC_BASE_URL", sec.url)
        monkeypatch.chdir(tmp_path)
        set_clock(now)
        result = paperfund("research", "AAA")
    assert result.code == 0, result.err
    markdown = (tmp_path / "research/AAA-2024-06-03/report.md").read_text(encoding="utf-8")
    assert "$9.00 million" in markdown
    assert f"8-K of 20 April 2024 (earnings release) says [“{release}”]" in markdown
    assert [path.name for path in tmp_path.iterdir()] == ["research"]
