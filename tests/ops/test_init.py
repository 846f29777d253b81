from decimal import Decimal

import pytest

from paperfund.settings.loader import load_settings
from tests.support.funds import Fund, flat, paperfund

POSITIONS = "Account Number,Account Name,Symbol,Description,Quantity,Last Price,Current Value,Cost Basis Total\n"


@pytest.fixture
def init(tmp_path):
    """Makes the fund `new` on the price files of another."""
    data = Fund(tmp_path / "other").folder / "data"
    return lambda *options: paperfund("init", tmp_path / "new", "--data", data, "--model", "rules", *options)


def positions(folder, cash, **shares):
    rows = [f"Z123,Savings,{t},{t} INC,{n},$100.00,${n * 100}.00,${n * 77}.00\n" for t, n in shares.items()]
    (folder / "mine.csv").write_text(f"{POSITIONS}Z123,Savings,SPAXX**,MONEY MARKET,,,${cash}.00,\n{''.join(rows)}")
    return folder / "mine.csv"


def test_holdings_become_weights_and_members_and_no_amount_is_copied(tmp_path, init):
    report = init("--tickers", "CCC", "--holdings", positions(tmp_path, 62400, AAA=78, BBB=39, ZZZ=39), "--json").json
    settings = load_settings(tmp_path / "new")
    assert settings.file.fund.start_with == {"AAA": Decimal("0.1"), "BBB": Decimal("0.05")}
    assert settings.file.fund.universe == ["CCC", "AAA", "BBB"]
    assert any(warning.startswith("ZZZ is left out") for warning in report["warnings"])
    assert [
        word for word in ("78", "39", "624", "Z123", "Savings") if word in settings.text.replace(str(tmp_path), "")
    ] == []
    assert paperfund("run", "--date", "2024-06-03", "--fund", tmp_path / "new").code == 0


def test_holdings_past_a_limit_are_kept_whole_and_the_cure_is_given(tmp_path, init):
    said = " ".join(init("--holdings", positions(tmp_path, 7500, AAA=25)).out.split())
    assert "AAA is 25.00%, over the position limit of 10.00%: start with less, or set max_position = 0.25" in said
    assert load_settings(tmp_path / "new").file.fund.start_with == {"AAA": Decimal("0.25")}


def test_holdings_with_nothing_to_buy_make_no_fund(tmp_path, init):
    assert "no holding that the fund could buy" in init("--holdings", positions(tmp_path, 100, ZZZ=1)).err
    assert not (tmp_path / "new").exists()


def test_init_and_doctor_say_that_missing_sectors_cap_the_fund_and_how_to_mend_it(tmp_path):
    other, new = Fund(tmp_path / "other", {ticker: flat() for ticker in "ABCDEF"}, sectors={}), tmp_path / "new"
    advice = (
        "No sector is known for A, B, C, D, E, F. Such stocks share one limit of 40%, so the fund can invest only 40% "
        f"of its capital. List them in {other.folder}/data/sectors.csv, under the heading ticker,sector, as in "
        "XOM,Energy. Or, to do without a sector limit, set max_sector = 1 under [limits]."
    )
    report = paperfund("init", new, "--data", other.folder / "data", "--model", "rules", "--json").json
    assert report["warnings"] == [advice]
    assert advice in paperfund("doctor", "--fund", new, "--json").out

    other.write("data/sectors.csv", "ticker,sector\nA,Energy\nB,Energy\n")
    assert (
        "for C, D, E, F. Such stocks share one limit of 40%. List" in paperfund("doctor", "--fund", new, "--json").out
    )


@pytest.mark.parametrize(
    ("name", "words", "needs_filings"),
    [
        ("trend", "200-day average", False),
        ("defensive", "lowest 20-day volatility", False),
        ("Value", "low P/E", True),
        ("quality", "high net margins", True),
    ],
)
def test_a_ready_made_strategy_is_written_out_with_what_it_needs(tmp_path, name, words, needs_filings):
    warnings = paperfund("init", tmp_path, "--strategy", name, "--json").json["warnings"]
    assert words in load_settings(tmp_path).file.fund.strategy
    assert ("SEC_CONTACT" in "".join(warnings)) == needs_filings


def test_an_unknown_strategy_is_refused_with_the_names(init):
    assert "one of trend, value, quality, defensive" in init("--strategy", "moonshot").err


def test_a_strategy_for_the_rules_desk_is_said_to_go_unread(init):
    assert "reads no strategy" in init("--strategy", "trend", "--json").json["warnings"][0]
