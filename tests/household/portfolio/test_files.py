import json
from decimal import Decimal

import pytest

from paperfund.fund.errors import BadInput
from paperfund.household.portfolio.files.loader import MAX_MEGABYTES
from paperfund.household.portfolio.loader import open_portfolio
from paperfund.household.portfolio.prices import Prices
from tests.support.portfolios import row, write_export
from tests.support.shared import shared_data

HEADER = "Date,Code,Currency,Price,Quantity,Action,Fee,Note\n"
PLAIN = HEADER + '03/04/2024,AAA,EUR,1234.5,2,buy,1.5,"Café, first"\n'
GERMAN = HEADER.replace(",", ";") + "03.04.2024;AAA;EUR;1.234,50;2;BUY;1,5;Café, first\r\n"
BROKER = (
    "CurrencyPrimary,Symbol,TradeDate,Type,Buy/Sell,Quantity,TradePrice,IBCommission,Comment\n"
    'EUR,AAA,20240403,Stock,BUY,2,"1,234.50",-1.5,"Café, first"\n'
)


def opened(path):
    return open_portfolio([str(path)], Prices(), {})


@pytest.mark.parametrize(
    ("text", "encoding"), [(PLAIN, "utf-8-sig"), (PLAIN, "utf-16"), (GERMAN, "cp1252"), (BROKER, "utf-8")]
)
def test_a_csv_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    portfolio = opened(tmp_path / "a.csv")
    (bought,) = portfolio.activities()
    assert str(bought.day) == "2024-04-03"
    assert bought.kind == "buy"
    assert bought.comment == "Café, first"
    assert portfolio.currency == "EUR"
    assert bought.amount_in_base == 2469
    assert bought.fee == Decimal("1.5")


def test_the_oldest_exports(tmp_path):
    rows = [row("ITEM", 1, 900, "2021-02-01", "Oak table (1920)"), row("BUY", 1, 5, "2021-01-04", "ａａａ")]
    (tmp_path / "old.json").write_text(json.dumps({"orders": rows}), encoding="utf-16")
    found = [(each.kind, each.symbol) for each in opened(tmp_path / "old.json").activities()]
    assert found == [("buy", "AAA"), ("buy", "Oak table (1920)")]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("03/04/24,AAA,EUR,1,1,buy,0,", "date .* two-digit year"),
        ("2024-02-30,AAA,EUR,1,1,buy,0,", "date .* not a date"),
        ("2024-04-03,AAA,euro,1,1,buy,0,", "currency 'euro'"),
        ("2024-04-03,AAA,gbp,1,1,buy,0,", "currency .* pounds or pence"),
        ("2024-04-03,AAA,GBP,80p,1,buy,0,", "price is marked p"),
        ("2024-04-03,AAA,EUR,1,1,buy,,", "fee is missing"),
        ("2024-04-03,AAA,EUR,1,1e99,buy,0,", "quantity .* not a usable number"),
        ("2024-04-03,AAA,EUR,1,1,deposit,0,", "type 'deposit'"),
        ("2024-04-03,<b>,EUR,1,1,buy,0,", "symbol '<b>'"),
    ],
)
def test_a_bad_row_is_refused_by_line_and_field(tmp_path, line, problem):
    (tmp_path / "a.csv").write_text(PLAIN + line, encoding="utf-8")
    with pytest.raises(BadInput, match=f"line 3: {problem}"):
        opened(tmp_path / "a.csv")


def test_dates_that_a_spreadsheet_respelled_are_not_guessed(tmp_path):
    (tmp_path / "a.csv").write_text(HEADER + "3/4/2024,AAA,EUR,1,1,buy,0,\n")
    with pytest.raises(BadInput, match="may be 2024-04-03 or 2024-03-04"):
        opened(tmp_path / "a.csv")


@pytest.mark.parametrize(
    "change",
    [
        {"quantity": -1},
        {"unitPrice": float("nan")},
        {"fee": True},
        {"currency": None},
        {"dataSource": "X"},
        {"tags": 3},
    ],
)
def test_a_bad_activity_is_refused_by_number_and_field(tmp_path, change):
    good = row("BUY", 1, 1, "2024-01-10")
    with pytest.raises(BadInput, match=f"activity 2: {next(iter(change))} "):
        opened(write_export(tmp_path, [good, good | change]))


@pytest.mark.parametrize("text", ["", "{", "{}", "7", '{"activities": 7}', '{"activities": [7]}', "[" * 5000], ids=len)
def test_what_is_no_export_is_refused(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(BadInput, match=r"from Ghostfolio again|as Ghostfolio writes it"):
        opened(tmp_path / "a.json")


def test_a_huge_file_is_refused(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(MAX_MEGABYTES * 10**6 + 1)
    with pytest.raises(BadInput, match="over 20 MB"):
        opened(tmp_path / "a.csv")


def test_ghostfolios_good_samples_load():
    held = {
        path.name: {each.symbol: (each.quantity, each.cost) for each in opened(path).snapshot().holdings}
        for path in shared_data("ghostfolio/ok").iterdir()
    }
    assert len(held) == 16
    assert held["derived-currency.json"] == {"JSE.JO": (5, Decimal("543.75"))}
    assert held["novn-buy-and-sell-partially.json"] == {"NOVN.SW": (1, Decimal("75.8"))}
    assert held["vti-buy-on-ibkr.csv"] == {"VTI": (17, Decimal("3473.9041"))}
    assert held["jnug-buy-and-sell-and-buy-and-sell.json"] == {}


def test_ghostfolios_bad_samples_are_refused_where_that_can_be_told_offline():
    refused = {
        "invalid-currency.csv": "line 2: currency",
        "invalid-data-source.json": "activity 1: dataSource",
        "invalid-date.json": "activity 1: date",
        "invalid-date-before-min.json": "activity 1: date",
        "invalid-date-yy.csv": "line 2: date",
        "invalid-fee.csv": "line 2: fee",
        "invalid-multi-line.csv": "line 4: type",
        "invalid-type.json": "activity 1: type",
        "unexpected-format.json": "not JSON",
        "invalid-symbol.csv": "line 2: symbol",
        "invalid-symbol.json": "activity 1: symbol",
    }
    folder = shared_data("ghostfolio/not-ok")
    for name, problem in refused.items():
        with pytest.raises(BadInput, match=problem):
            opened(folder / name)
    assert [len(opened(path).activities()) for path in folder.iterdir() if path.name not in refused] == [1] * 4
