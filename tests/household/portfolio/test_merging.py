"""Several files as one portfolio."""

from datetime import date
from decimal import Decimal

import pytest

from paperfund.ask.topics import open_prices
from paperfund.fund.errors import BadInput
from paperfund.household.planning.tax.lots import lots_of
from paperfund.household.portfolio.loader import open_portfolio
from tests.support.portfolios import write_prices

PRICES = {
    "AAA": {"2024-03-04": 100, "2024-04-01": (50, 2), "2024-06-28": 60},
    "BBB": {"2024-03-04": 10, "2024-05-01": 12},
    "CCC": {"2024-03-04": 100, "2024-04-01": (78, "1.281"), "2024-06-28": 80},
}
SCHWAB = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n"
BUY = SCHWAB + "03/04/2024,Buy,BBB,BIRCH,10,$10.00,,-$100.00\n"
SPLIT = SCHWAB + "04/01/2024,Stock Split,AAA,ALDER,15,$50.00,,\n03/04/2024,Buy,AAA,ALDER,5,$100.00,,-$500.00\n"
POSITIONS = """"Positions for account Individual ...123 as of 04:00 PM ET, 2024/06/28"
Symbol,Description,Quantity,Price,Market Value,Cost Basis
AAA,ALDER,30,$60.00,$1800.00,$900.00
"""
FIDELITY = "Run Date,Action,Symbol,Quantity,Price,Amount\n03/04/2024,YOU BOUGHT BIRCH,BBB,10,10,-100\n"
FIDELITY_ALL = """Run Date,Account,Action,Symbol,Quantity,Price,Amount
03/04/2024,"ROTH IRA" Z12345678,YOU BOUGHT BIRCH,BBB,10,10,-100
"""
FIDELITY_POSITIONS = """Account Number,Account Name,Symbol,Quantity,Last Price,Last Price Change,Current Value
Z12345678,ROTH IRA,BBB,10,$12.00,+$0.10,$120.00
Z12345678,ROTH IRA,SPAXX**,,,,$50.00
Z12345678,ROTH IRA,Pending Activity,,,-$20.00,
"""
FLEX = """ClientAccountID,CurrencyPrimary,Symbol,Description,TradeDate,Quantity,TradePrice,Buy/Sell,LevelOfDetail
U77,USD,BBB,BIRCH CO,20240304,10,10,BUY,ORDER
U77,USD,BBB,BIRCH CO,20240304,6,10,BUY,EXECUTION
U77,USD,BBB,BIRCH CO,20240304,4,10,BUY,EXECUTION
"""
STATEMENT = """Account Information,Header,Field Name,Field Value
Account Information,Data,Account,U77
Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Proceeds,Comm/Fee
Trades,Data,Order,Stocks,USD,BBB,"2024-03-04, 10:00:00",10,10,-100,0
"""
VANGUARD = "Account Number,Investment Name,Symbol,Shares,Share Price,Total Value\n12345678,Birch,BBB,10,12,120\n"


@pytest.fixture
def opened(tmp_path):
    def opened(**files):
        for name, text in files.items():
            (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
        write_prices(tmp_path, PRICES)
        paths = [str(tmp_path / f"{name}.csv") for name in files]
        return open_portfolio(paths, open_prices(None, tmp_path), {}, today=date(2024, 6, 28))

    return opened


def held(portfolio):
    return {each.symbol: each.quantity for each in portfolio.snapshot().holdings}


def test_an_account_is_known_by_its_number_under_any_name(opened):
    portfolio = opened(History_for_Account_Z12345678=FIDELITY, every=FIDELITY_ALL, positions=FIDELITY_POSITIONS)
    assert held(portfolio) == {"BBB": 10}
    assert [deal.account for deal in portfolio.deals()] == ["ROTH IRA Z12345678"]
    assert portfolio.snapshot().cash == 30


def test_a_file_that_may_be_of_an_account_with_a_history_is_refused(opened):
    with pytest.raises(BadInput, match="names no account, and may be of Individual 123"):
        opened(schwab=BUY, Individual_XXX123_Transactions=BUY)


def test_typed_lists_add_up_at_their_last_prices(opened):
    portfolio = opened(one="Symbol,Shares\nAAA,1\n", two="Symbol,Shares\nBBB,2\nTotal,2\n")
    assert portfolio.snapshot().value == 84


def test_typed_lists_that_disagree_are_refused(opened):
    with pytest.raises(BadInput, match="differ on AAA"):
        opened(one="Symbol,Shares\nAAA,1\n", two="Symbol,Shares\nAAA,2\n")


def test_a_line_of_one_cell_in_a_typed_list_is_listed(opened):
    (warning,) = opened(one="Symbol,Shares\nAAA,1\nBBB 10 180\nTyped on: Friday\n").unread()
    assert warning.endswith("line 3 (BBB 10 180).")


@pytest.mark.parametrize("heading", ["Closed Date", "Activity Date", "Transaction Type", "Proceeds"])
def test_a_history_is_not_taken_for_a_list_of_positions(opened, heading):
    with pytest.raises(BadInput, match="column"):
        opened(one=f"Symbol,Quantity,{heading}\nAAA,4,x\n")


@pytest.mark.parametrize(
    "text",
    [
        "Date,Time,Action,Symbol,Quantity,Price,Fee,Currency,Total\n2024-03-04,10:00,buy,BBB,10,10,0,USD,100\n",
        "TradeDate,Symbol,Buy/Sell,Quantity,TradePrice,IBCommission,CurrencyPrimary\n"
        "20240304,BBB,BUY,10,10,0,USD\n20240314,BBB,DIVIDEND,10,1,0,USD\n",
    ],
)
def test_a_plain_history_is_not_taken_for_a_brokers(opened, text):
    portfolio = opened(one=text)
    assert held(portfolio) == {"BBB": 10}
    assert not portfolio.unread()


@pytest.mark.parametrize("files", [{"flex": FLEX}, {"flex": FLEX, "statement": STATEMENT}])
def test_an_order_and_its_fills_count_once(opened, files):
    assert held(opened(**files)) == {"BBB": 10}


def test_rows_with_different_ids_are_different(opened):
    deposit = "Action,Time,Total,Currency (Total),ID\nDeposit,2024-01-02 10:00:00,50.00,GBP,{}\n".format
    assert opened(one=deposit("a"), two=deposit("b"), three=deposit("a")).snapshot().cash == 100


def test_a_split_shows_shares_from_before_the_history(opened):
    assert held(opened(schwab=SPLIT)) == {"AAA": 30}
    lots = lots_of(opened(schwab=SPLIT, positions=POSITIONS))["AAA"].held
    assert [(lot.shares, lot.basis_each) for lot in lots] == [(20, 20), (10, 50)]


def test_a_spin_off_in_the_prices_changes_no_shares(opened):
    portfolio = opened(schwab=SCHWAB + "03/04/2024,Buy,CCC,CEDAR,10,$100.00,,-$1000.00\n")
    assert held(portfolio) == {"CCC": 10}
    assert any("spin-off" in warning for warning in portfolio.snapshot().warnings)


def test_a_files_name_marks_a_numbered_account_as_sheltered(opened):
    assert [deal.account for deal in opened(My_Roth_IRA=VANGUARD).deals()] == ["12345678 Roth IRA"]


@pytest.mark.parametrize("more", ["", "87654321,Alder,AAA,1,60,60\n"], ids=["one account", "two"])
def test_no_tax_is_worked_out_for_an_account_that_is_only_a_number(opened, more):
    with pytest.raises(BadInput, match="do not say whether account 12345678"):
        lots_of(opened(OfxDownload=VANGUARD + more))


def test_a_files_name_marks_a_numbered_account_as_taxable(opened):
    (lot,) = lots_of(opened(Taxable_2024=VANGUARD))["BBB"].held
    assert lot.account == "12345678 taxable"


def test_shares_that_leave_a_shelter_are_taxable_and_of_unknown_cost(opened):
    moved = "05/01/2024,Journaled Shares,BBB,BIRCH,{},$12.00,,\n".format
    portfolio = opened(IRA_XXX222=BUY + moved(-10), Individual_XXX111=SCHWAB + moved(10))
    (lot,) = lots_of(portfolio)["BBB"].held
    assert lot.account == "Individual 111"
    assert Decimal.is_nan(lot.basis_each)
