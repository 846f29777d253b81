"""Filings' words: read once, quoted with their source, and never before their day."""

import gzip
from datetime import date

import pytest

from paperfund.market.documents import html_paragraphs, text_paragraphs
from paperfund.market.edgar.client import Edgar
from tests.support.desk_server import argument
from tests.support.fake_edgar import FakeEdgar
from tests.support.funds import Fund
from tests.support.shared import shared_data

RISK = "A recall of our heaters would cost us the trust of the dealers who sell most of them."
SALES = "Sales of heaters rose in the quarter, driven by a cold spring in the northern states."
REPORT = f"""Item 1. Business

We have made garden heaters in the same town since our founder first lit one.

Item 1A. Risk Factors

{RISK}

Item 7. Management's Discussion and Analysis

{SALES.replace(" driven", chr(10) + "driven")}

Heaters  1,200  1,100  9%
"""


def fund_with_a_filing(folder, desk):
    fund = Fund(folder, models=desk.models(), fund={"universe": "members.csv"})
    fund.write("members.csv", "ticker,start_date,end_date\nAAA,,\nBBB,,\n")
    fund.write("data/filings/AAA/2024-03-01-10-K.txt", REPORT)
    fund.write("data/earnings.csv", "ticker,date,announced\nAAA,2024-06-20,2024-05-30\n")
    fund.write_news(("AAA", "2024-06-03T12:00:00Z", "Alder announces a recall"))
    return fund


def test_only_the_prose_of_the_two_sections_is_kept():
    assert text_paragraphs(REPORT, "10-K") == [("risk factors", RISK), ("management's discussion", SALES)]


def test_the_desk_quotes_the_passage_that_bears_on_the_news_and_it_outlives_the_file(tmp_path, desk):
    fund = fund_with_a_filing(tmp_path, desk)
    desk.script["bear"] = {"summary": argument("", "AAA.passage_1", "AAA.days_to_earnings"), "points": []}
    fund.run("2024-06-03")
    (tmp_path / "data/filings/AAA/2024-03-01-10-K.txt").unlink()
    assert fund.run("2024-06-04")["notes"][-1]["summary"]["text"] == (
        f"Alder's 10-K of 1 March 2024 (risk factors) says “{RISK}” Alder is due to report in 16 days."
    )
    assert fund("verify").code == 0
    assert fund("recall", "dealers", "--json").json["memories"] == []


def test_nothing_after_the_cut_off_changes_a_request(tmp_path, desk):
    fund_with_a_filing(tmp_path / "plain", desk).run("2024-06-03")
    before = sorted(request.raw for request in desk.requests)
    desk.requests.clear()
    fund = fund_with_a_filing(tmp_path / "knowing", desk)
    fund.write("data/filings/AAA/2024-06-03-10-Q.txt", REPORT.replace("would cost", "has cost"))
    fund.write("data/filings/BBB/2024-06-04-8-K.txt", SALES)
    fund.write_filings("AAA,2024-06-03,2024-01-01,2024-03-31,quarterly,900,90,1")
    fund.write_news(
        ("AAA", "2024-06-03T12:00:00Z", "Alder announces a recall"),
        ("AAA", "2024-06-03T20:00:01Z", "Alder faces a criminal probe"),
    )
    fund.write("data/earnings.csv", "ticker,date,announced\nAAA,2024-06-20,2024-05-30\nAAA,2024-06-27,2024-06-03\n")
    fund.write("members.csv", "ticker,start_date,end_date\nAAA,,\nBBB,,2024-06-04\nCCC,2024-06-04,\n")
    fund.run("2024-06-03")
    assert sorted(request.raw for request in desk.requests) == before
    assert sum(b"A recall of our heaters" in raw for raw in before) == 4


def test_a_file_with_no_date_in_its_name_is_refused_before_the_run(tmp_path, desk):
    fund = fund_with_a_filing(tmp_path, desk)
    fund.write("data/filings/AAA/annual report.html", REPORT)
    result = fund("run", "--date", "2024-06-03")
    assert result.code == 2
    assert "2025-02-26-10-K.html" in result.err


def test_a_filing_that_cannot_be_read_costs_only_its_passages(tmp_path, desk):
    fund = fund_with_a_filing(tmp_path, desk)
    (tmp_path / "data/filings/AAA/2024-03-01-10-K.txt").write_bytes(b"%PDF-1.4\x00\x01\x02\xff")
    shown = fund.run("2024-06-03")
    assert shown["status"] == "completed"
    assert shown["memory_notice"].startswith("A filing of AAA could not be fetched or read.")


def test_a_running_fund_goes_on_without_a_faulty_extra(tmp_path, desk):
    fund = fund_with_a_filing(tmp_path, desk)
    fund.run("2024-06-03")
    fund.write("data/earnings.csv", "ticker,date,eps\nAAA,2024-06-20,1\n")
    fund.write("data/filings/AAA/annual report.html", REPORT)
    notice = fund.run("2024-06-04")["memory_notice"]
    assert "earnings.csv could not be read" in notice
    assert "named like 2025-02-26-10-K.html" in notice


def real(name):
    return gzip.decompress(shared_data(f"sec/{name}.gz").read_bytes()).decode()


def test_a_real_quarterly_report_gives_both_sections():
    paragraphs = html_paragraphs(real("documents/aapl-10-q-2025-08-01.html"), "10-Q")
    assert {section for section, _ in paragraphs} == {"risk factors", "management's discussion"}
    assert any(text.startswith("iPhone net sales increased") for _, text in paragraphs)


@pytest.fixture
def sec():
    with FakeEdgar({"MSFT": None}) as server:
        server.replies["/submissions/CIK0000001000.json"] = 200, real("submissions-MSFT.json")
        yield server


def test_edgar_lists_reports_and_releases_and_fetches_a_release_from_its_submission(sec):
    edgar = Edgar("me@example.com", sec.url)
    *_, release, report = sorted(edgar.documents("MSFT", date(2025, 10, 30)), key=lambda d: (d.filed, d.form != "8-K"))
    assert [(d.form, str(d.filed)) for d in (release, report)] == [("8-K", "2025-10-29"), ("10-Q", "2025-10-29")]
    exhibit = f"<TYPE>8-K<TEXT>Cover</TEXT><TYPE>EX-99.1\n<TEXT>{real('documents/bke-8-k-ex99.1.html')}</TEXT>"
    sec.replies["/Archives/edgar/data/1000/000119312525256310/0001193125-25-256310.txt"] = 200, exhibit
    assert any("Online sales increased 1.1 percent" in text for _, text in edgar.paragraphs(release))
