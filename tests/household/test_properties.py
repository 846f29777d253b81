import json
from decimal import Decimal

import pytest
from pydantic import ValidationError
from typer.testing import CliRunner

from paperfund.cli.property import properties
from paperfund.fund.errors import BadInput
from paperfund.household.properties import PropertyChange, apply, describe
from paperfund.stores.private.database import open_private
from paperfund.stores.private.properties import Property

HOME = Property("Home", Decimal(450_000), Decimal(200_000), Decimal("0.03"))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("PAPERFUND_HOME", str(tmp_path))
    return lambda *words: CliRunner().invoke(properties, words, catch_exceptions=False).output


def test_a_change_is_described_with_old_and_new_values_and_survives_being_stored():
    change = PropertyChange(action="change", name="HOME", mortgage=0, rate="6.125%", monthly_rent="2.4k")
    assert PropertyChange.model_validate_json(change.model_dump_json()).details() == change.details()
    assert describe(change, [HOME]) == (
        'Change the property "Home": mortgage from $200,000.00 to $0.00, rate from 3% to 6.125%, '
        "monthly rent from not set to $2,400.00"
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"action": "add", "name": "home", "value": 1},
        {"action": "change", "name": "Barn 7", "value": 1},
        {"action": "remove", "name": "Barn 7"},
    ],
)
def test_a_change_that_cannot_be_made_is_refused_without_its_name(fields):
    with open_private(None) as private:
        private.properties.add(HOME)
        before = private.properties.all()
        for step, records in ((describe, before), (apply, private.properties)):
            with pytest.raises(BadInput) as refusal:
                step(PropertyChange(**fields), records)
            assert fields["name"] not in str(refusal.value)
        assert private.properties.all() == before


def test_a_removal_takes_no_figures():
    with pytest.raises(ValidationError, match="only the name"):
        PropertyChange(action="remove", name="Home", mortgage=0)


def test_the_commands_add_list_change_and_remove(run):
    added = run("add", "[red]Home", "--value", "450k", "--mortgage", "200,000", "--linked-holding", "Flat")
    assert added == 'Added the property "[red]Home": value $450,000.00, mortgage $200,000.00, linked holding "Flat"\n'
    assert "value from $450,000.00 to $460,000.00" in run("change", "[RED]home", "--value", "460k")
    assert run("list").splitlines()[2].split()[:4] == ["[red]Home", "$460,000.00", "$200,000.00", "$260,000.00"]
    (listed,) = json.loads(run("list", "--json"))
    assert listed["equity"] == "260000.00"
    assert listed["rate"] is None
    assert listed["linked_holding"] == "Flat"
    assert run("remove", "[red]home").startswith('Removed the property "[red]Home": value $460,000.00')
    assert run("list").startswith("No property is recorded.")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["add", "Home"], "--value is needed"),
        (["add", "Home", "--value", "-5"], "--value has a value that is not allowed: it should be greater"),
        (["add", "Home", "--value", "1m", "--rate", "6.5"], "--rate has a value that is not allowed: it would be 650%"),
        (
            ["add", "Home", "--value", "1m", "--rate", "0.65"],
            "--rate has a value that is not allowed: it should be at most 30%",
        ),
        (["add", "Home", "--value", "1m", "--years-left", "0"], "--years-left"),
        (["add", "Two\nlines", "--value", "1m"], "The name is not allowed: it should be on one line"),
        (["change", "Home"], "at least one of --value, --mortgage, --rate, --years-left"),
    ],
)
def test_impossible_figures_are_refused_by_name(run, words, said):
    with pytest.raises(BadInput, match=said):
        run(*words)
