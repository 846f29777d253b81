from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

from paperfund.stores.private.database import open_private
from paperfund.stores.private.properties import Property

MONDAY, TUESDAY = datetime(2026, 1, 5, tzinfo=UTC), datetime(2026, 1, 6, tzinfo=UTC)
FLAT = Property("Étoile", Decimal("450000.10"), Decimal(200_000), Decimal("0.0325"), 22, None, "Flat", "Loan")


def test_a_property_is_kept_exactly_with_the_time_of_its_last_change(tmp_path):
    with open_private(tmp_path / "private.db", lambda: MONDAY) as private:
        assert private.properties.add(FLAT)
        assert private.properties.add(Property("barn", Decimal(1)))
    with open_private(tmp_path / "private.db", lambda: TUESDAY) as private:
        assert private.properties.all()[1] == replace(FLAT, changed_at=MONDAY)
        assert private.properties.change(replace(FLAT, years_left=21))
        barn, flat = private.properties.all()
    assert barn.changed_at == MONDAY
    assert flat == replace(FLAT, years_left=21, changed_at=TUESDAY)


def test_names_are_matched_without_regard_to_case():
    with open_private(None) as private:
        store = private.properties
        store.add(FLAT)
        assert not store.add(replace(FLAT, name="éTOILE"))
        assert not store.change(replace(FLAT, name="Other"))
        assert not store.remove("%")
        assert store.remove("éTOILE")
        assert store.all() == []
