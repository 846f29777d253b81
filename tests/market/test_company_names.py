import pytest

from paperfund.market.company_names import prose_name


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ("Home Depot (The)", "Home Depot"),
        ("The Home Depot, Inc.", "Home Depot"),
        ("Coca-Cola Company (The)", "Coca-Cola"),
        ("Lilly (Eli)", "Eli Lilly"),
        ("Eli Lilly and Company", "Eli Lilly"),
        ("Smucker (J.M.)", "J.M. Smucker"),
        ("Apple Inc.", "Apple"),
        ("Nike, Inc.", "Nike"),
        ("Deere & Company", "Deere"),
        ("Merck & Co., Inc.", "Merck"),
        ("Alphabet Inc. (Class A)", "Alphabet (Class A)"),
        ("Unilever PLC (ADR)", "Unilever (ADR)"),
    ],
)
def test_listed_names_are_tidied(listed, expected):
    assert prose_name(listed) == expected


@pytest.mark.parametrize(
    "name",
    ["Johnson & Johnson", "Costco", "PepsiCo", "News Corp", "Southern Company", "S&P 500", "3M", "Inc."],
)
def test_other_names_are_left_alone(name):
    assert prose_name(name) == name
