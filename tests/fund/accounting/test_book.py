from decimal import Decimal

import pytest

from paperfund.fund.accounting.book import Book, BrokenLedger
from paperfund.fund.accounting.ledger import Entry, Posting, capital_entry, disposal_entry, purchase_entry
from paperfund.fund.money import pro_rata, round_price, to_cents


def test_rounding_is_half_up():
    assert to_cents(Decimal("0.125")) == 13
    assert to_cents(Decimal("0.1249")) == 12
    assert round_price(Decimal("1.00005")) == Decimal("1.0001")
    assert pro_rata(101, 1, 2) == 51


@pytest.mark.parametrize(
    "entry",
    [
        Entry("dividend", "A", (Posting("cash", 1),)),
        purchase_entry("A", 1, 51),
        disposal_entry("sell", "A", -6, 50, 60),
        disposal_entry("sell", "A", -5, 49, 60),
    ],
)
def test_the_book_refuses_an_impossible_entry(entry):
    book = Book().post([capital_entry(100), purchase_entry("A", 5, 50)])
    with pytest.raises(BrokenLedger):
        book.post([entry])
