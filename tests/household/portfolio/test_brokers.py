"""Each expected quantity and balance was added up from the file's rows, apart from the product."""

import csv
from collections import Counter
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from paperfund.ask.topics import open_prices
from paperfund.fund.errors import FundError
from paperfund.household.portfolio.loader import open_portfolio
from paperfund.household.portfolio.prices import Prices
from tests.support.portfolios import write_prices
from tests.support.shared import shared_data

SAMPLES = Path(__file__).with_name("cases") / "brokers"
SCHWAB = """"Date","Action","Symbol","Description","Quantity","Price","Fees & Comm","Amount"
"06/20/2024","NRA Tax Adj","AAA","ALDER INC","","","","-$3.00"
"06/20/2024","Qualified Dividend","AAA","ALDER INC","","","","$20.00"
"04/02/2024 as of 04/01/2024","Stock Split","AAA","ALDER INC","10","$50.00","",""
"03/05/2024","Cancel Buy","BBB","BIRCH CO","3","$10.00","","$30.00"
"03/04/2024","Buy","BBB","BIRCH CO","3","$10.00","","-$30.00"
"03/04/2024","Buy","AAA","ALDER INC","10","$100.00","$1.00","-$1,001.00"
"03/01/2024","MoneyLink Transfer","","Tfr BANK","","","","$2,000.00"
"""
SCHWAB_POSITIONS = """"Positions for account Roth IRA ...123 as of 04:00 PM ET, 2024/06/27"

"Symbol","Description","Qty (Quantity)","Price","Mkt Val (Market Value)","Cost Basis","Security Type"
"AAA","ALDER INC","25","$60.00","$1,500.00","$1,101.00","Equity"
"BRK/B","BERKSHIRE","1","$400.00","$400.00","$300.00","Equity"
"Cash & Cash Investments","--","--","--","$50.00","--","Cash and Money Market"
"Account Total","--","--","--","$1,950.00","$1,401.00","--"
"""
STATEMENT = """Statement,Header,Field Name,Field Value
Statement,Data,Period,"January 1, 2024 - June 27, 2024"
Account Information,Header,Field Name,Field Value
Account Information,Data,Account,U77
Account Information,Data,Base Currency,USD
Cash Report,Header,Currency Summary,Currency,Total,Securities,Futures,
Cash Report,Data,Starting Cash,Base Currency Summary,0,0,0,
Cash Report,Data,Ending Cash,Base Currency Summary,1225.5,1225.5,0,
Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Quantity,Mult,Cost Price,Cost Basis,Close Price
Open Positions,Data,Summary,Stocks,USD,AAA,16,1,50,800,60
Open Positions,Data,Lot,Stocks,USD,AAA,16,1,50,800,60
Open Positions,Total,,Stocks,USD,,,,,800,
Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Proceeds,Comm/Fee
Trades,Data,Order,Stocks,USD,AAA,"2024-03-04, 10:00:00",10,100,-1000,-1
Trades,Data,Trade,Stocks,USD,AAA,"2024-03-04, 10:00:00",10,100,-1000,-1
Trades,Data,Order,Stocks,USD,AAA,"2024-05-06, 10:00:00",-4,55,220,-1
Trades,SubTotal,,Stocks,USD,AAA,,6,,-780,-2
Corporate Actions,Header,Asset Category,Currency,Report Date,Date/Time,Description,Quantity
Corporate Actions,Data,Stocks,USD,2024-04-01,"2024-03-29, 20:25:00","AAA(US0000000001) Split 2 for 1 (AAA, ALDER)",10
Deposits & Withdrawals,Header,Currency,Settle Date,Description,Amount
Deposits & Withdrawals,Data,USD,2024-03-01,Electronic Fund Transfer,2000
Dividends,Header,Currency,Date,Description,Amount
Dividends,Data,USD,2024-06-20,AAA(US0000000001) Cash Dividend USD 0.55 per Share (Ordinary Dividend),8.8
Dividends,Data,Total,,,8.8
Withholding Tax,Header,Currency,Date,Description,Amount,Code
Withholding Tax,Data,USD,2024-06-20,AAA(US0000000001) Cash Dividend USD 0.55 per Share - US Tax,-1.3,
"""
PRICES = {"AAA": {"2024-03-04": 100, "2024-04-01": (50, 2), "2024-05-06": 55, "2024-06-28": 60}}


def opened(*paths, prices=None):
    return open_portfolio(list(map(str, paths)), prices or Prices(), {}, today=date(2026, 12, 28))


def held(portfolio):
    return {each.symbol: each.quantity for each in portfolio.snapshot().holdings}


@pytest.fixture
def written(tmp_path):
    def written(*texts, name="file", priced=True):
        paths = [tmp_path / f"{name}{'_more' * number}.csv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        write_prices(tmp_path, PRICES if priced else {})
        return open_portfolio(list(map(str, paths)), open_prices(None, tmp_path), {}, today=date(2024, 6, 28))

    return written


@pytest.mark.parametrize(
    ("name", "quantities", "cash"),
    [
        ("fidelity-history.csv", {"AAPL": 40}, "3290.68"),
        ("fidelity-positions.csv", {"AAPL": 10}, "1204.11"),
        ("vanguard.csv", {"AAPL": 5}, "0"),
        ("ibkr-statement.csv", {"AAPL": 5}, None),
        ("ibkr-flex-options.csv", {"AAPL": 50, "BRK-B": 10}, None),
    ],
)
def test_each_layout(name, quantities, cash):
    portfolio = opened(SAMPLES / name)
    assert held(portfolio) == quantities
    assert portfolio.snapshot().cash == (cash and Decimal(cash))
    assert portfolio.snapshot().in_doubt == ("options" in name)


@pytest.mark.parametrize("priced", [True, False])
def test_a_split_counts_once_whether_or_not_the_prices_know_of_it(written, priced):
    portfolio = written(SCHWAB, priced=priced)
    assert held(portfolio) == {"AAA": 20}
    assert portfolio.snapshot().holdings[0].cost == 1000
    assert portfolio.snapshot().cash == 1016


def test_a_past_day_has_its_own_shares_and_cash(written):
    snapshot = written(SCHWAB).snapshot(date(2024, 3, 8))
    assert snapshot.holdings[0].quantity == 10
    assert snapshot.value == 1999


def test_a_result_is_after_fees_and_withheld_tax(written):
    assert written(SCHWAB).performance("max").gain_with_dividends == 1200 - 1001 + 17


def test_a_spreadsheets_copy_reads_the_same(written):
    rows = csv.reader(SCHWAB.replace("$1,001.00", "1001,00").replace("$2,000.00", "2000,00").splitlines())
    text = "\n".join(";".join(cell.replace(".00", ",00") for cell in row) for row in rows)
    assert written(f"My trades;;\n\n{text}\n;;;\n").snapshot() == written(SCHWAB).snapshot()


def test_overlapping_downloads_count_each_row_once(written):
    portfolio = written(SCHWAB, "\n".join(SCHWAB.splitlines()[:3]))
    assert portfolio.snapshot().cash == 1016
    assert "counted once: 2." in portfolio.snapshot().warnings[-1]


def test_positions_settle_what_a_history_leaves_out(written):
    portfolio = written(SCHWAB, SCHWAB_POSITIONS)
    assert held(portfolio) == {"AAA": 25, "BRK-B": 1}
    assert portfolio.snapshot().cash == 50
    assert [account.name for account in portfolio.snapshot().accounts] == ["Roth IRA 123"]
    assert portfolio.snapshot().holdings[0].cost == 1100
    with pytest.raises(FundError, match="do not show what was held before 2024-02-29"):
        portfolio.snapshot(date(2024, 1, 10))


def test_a_list_of_positions_has_a_gain_since_purchase_but_none_for_a_period(written):
    portfolio = written("Ticker,Shares,Average Cost\naaa,10,45\nCASH,250,\n")
    assert portfolio.snapshot().value == 850
    assert portfolio.performance("max").gain == 150
    assert portfolio.performance("ytd").gain is None


def test_a_whole_statement(written):
    portfolio = written(STATEMENT)
    assert held(portfolio) == {"AAA": 16}
    assert portfolio.snapshot().accounts[0].name == "U77"
    assert portfolio.snapshot().cash == Decimal("1225.5")
    assert portfolio.performance("max").gain_with_dividends == 960 + Decimal("1225.5") - 2000
    assert portfolio.snapshot().warnings == ()


def test_an_unknown_row_is_listed_and_marks_only_what_it_could_change(written):
    more = (
        '"06/21/2024","Mystery","AAA","ALDER INC","2","","",""\n"03/06/2024","Buy","CCC","","1","$5.00","","-$5.00"\n'
    )
    portfolio = written(SCHWAB + more)
    assert {each.symbol: each.in_doubt for each in portfolio.snapshot().holdings} == {"AAA": True, "CCC": False}
    assert portfolio.unread() == ("Not understood, and left out, since 'Mystery' is not a known action: line 9 (AAA).",)
    assert portfolio.performance("max").warnings[0] == portfolio.unread()[0]


def test_shares_that_move_between_two_accounts_keep_their_cost(written):
    header = "Run Date,Account,Action,Symbol,Quantity,Price ($),Amount ($)\n"
    rows = "05/07/2024,Joint,TRANSFERRED FROM,AAA,4,,\n05/06/2024,Own,TRANSFERRED TO,AAA,-4,,\n"
    portfolio = written(f"{header}{rows}04/01/2024,Own,YOU BOUGHT,AAA,10,50,-500\n")
    assert portfolio.snapshot().holdings[0].cost == 500
    assert {each.name: each.value for each in portfolio.snapshot().accounts} == {"Own": 360, "Joint": 240}


def test_the_public_schwab_sample():
    path, shares, cash = shared_data("brokers/schwab-export.csv"), Counter(), 0
    for row in list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))[:-1]:
        cash += Decimal(row["Amount"].replace("$", "").replace(",", "") or 0)
        shares[row["Symbol"]] += Decimal(row["Quantity"].replace(",", "") or 0) * (-1 if row["Action"] == "Sell" else 1)
    portfolio = opened(path)
    assert held(portfolio) == {symbol: count for symbol, count in shares.items() if count and symbol.isalpha()}
    assert portfolio.snapshot().cash == cash == Decimal("400074.19")
    assert {each.value for each in portfolio.snapshot().holdings if each.quantity < 0} == {None}


def test_the_public_trading_212_sample():
    portfolio = opened(shared_data("brokers/trading212-export.csv"))
    shares = {"CSCO": "0.029053", "VICI": "0.041014", "ASTS": "0.29764", "ASTR": "-0.61254"}
    assert held(portfolio) == {symbol: Decimal(count) for symbol, count in shares.items()}
    assert portfolio.currency == "EUR"
    assert portfolio.snapshot().cash == Decimal("45.44")  # 31 - 1.33 - 1.20 - 1.47 + 0.70 + 17.73 + 0.01
    assert [line for line in range(20) if f"line {line} " in " ".join(portfolio.unread())] == [11, 12, 13, 14]


def test_the_public_flex_samples_make_one_portfolio():
    trades, dividends = (shared_data(f"brokers/ibkr-{name}-export.csv") for name in ("trades", "dividends"))
    assert held(opened(trades)) == {"US9220427424": 323, "CH0111762537": 7}
    portfolio = opened(trades, dividends)
    assert held(portfolio) == {"VT": 323, "SMMCHA": 7}
    assert portfolio.snapshot().cash is None
    paid = [each for each in portfolio.activities() if each.kind == "dividend" and each.symbol == "VT"]
    assert sum(each.amount - each.fee for each in paid) == Decimal("334.02")  # 392.97 less 58.95
