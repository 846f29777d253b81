import re
from decimal import Decimal
from pathlib import Path

import pytest

from paperfund.fund.errors import BadInput
from paperfund.household.planning.life.children import children
from paperfund.household.planning.life.offer import offer
from paperfund.household.planning.tables import load_tables
from paperfund.household.planning.tax.income_tax import tax
from tests.support.taxpayers import ask

MANUAL = (Path(__file__).parents[3] / "docs/tax.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]


def own(folder, text, encoding="utf-8"):
    (folder / "tables.toml").write_bytes(text.encode(encoding))
    return load_tables(folder / "tables.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_manuals_file_adds_a_place_and_a_year(tmp_path, encoding):
    tables = own(tmp_path, EXAMPLE.replace("\n", "\r\n").replace("= ", "=\xa0"), encoding)
    plan = ask(offer, tables=tables, offer_wages=1, current_wages=1, offer_place="Boise, ID", current_place="Austin")
    assert plan["price_difference"] == round(95 / Decimal("97.6") - 1, 4)
    assert [each.source[:3] for each in plan.given[:2]] == ["BEA", "My "]
    assert ask(tax, tables=tables, year=2027, wages=26_500)["federal_income_tax"] == 1000
    with pytest.raises(BadInput, match="no figures for that status"):
        ask(tax, tables=tables, year=2027, wages=1, status="joint")
    assert load_tables().latest(load_tables().prices, "Boise") is None


def test_a_shipped_figure_is_overridden_and_both_sources_are_cited(tmp_path):
    tables = own(tmp_path, '[tax]\nyear = 2026\nsource = "Mine"\nsingle.standard_deduction = "20,000"')
    plan = ask(tax, tables=tables, wages=30_000)
    assert plan["federal_income_tax"] == 1000
    assert plan.given[1].source[:23] == "Mine, and otherwise IRS"


def test_a_newer_price_of_childcare_is_not_raised(tmp_path):
    tables = own(tmp_path, '[[childcare]]\nyear = 2026\nsource = "A quote"\nplaces = { Seattle = 30000 }')
    assert ask(children, tables=tables, wages=1, place="Seattle")["monthly_childcare"] == 2500


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[[rents]]\nyear = 2026\nplaces = { Boise = 1 }", "rents[1].source is missing"),
        ("[[tax]]\nyear = 2026\nmedicare_rate = 0.02", "tax[1].source is missing"),
        ('[[tax]]\nyear = 2027\nsource = "x"', "tax[1].rates is missing"),
        (
            '[[tax]]\nyear = 2026\nsource = "x"\nsingle.bands = [2, 1]',
            "tax[1].single.bands is not allowed: each amount should be",
        ),
        ('[[tax]]\nyear = 2026\nsource = "x"\nsingle.bands = [1, 2]', "single.bands should have one entry fewer"),
        (
            '[[prices]]\nyear = 2023\nsource = "x"\nplaces = { Boise = 0.95 }',
            "prices[1].places.Boise is not allowed: it should be",
        ),
        ("[[rent]]\nyear = 2026", "rent is not known"),
        ("year = 1,850", "line 1"),
    ],
)
def test_a_bad_file_is_refused_by_key(tmp_path, text, said):
    with pytest.raises(BadInput, match=re.escape(said)):
        own(tmp_path, text)
