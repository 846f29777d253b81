from contextlib import suppress

import pytest
from sqlalchemy import text

from paperfund.stores.database import StoreError
from paperfund.stores.fund.record import write_record
from tests.support.funds import Fund


def test_nothing_goes_on_in_a_transaction_that_a_failed_write_rolled_back(tmp_path):
    def write_past_the_end(record):
        with record.database.one_commit():
            record.set_flag("halted", "yes")
            record.database.execute(text("PRAGMA max_page_count=1"))
            with suppress(StoreError):  # as a node's error is
                record.set_flag("backtest", "x" * 10**6)
            record.set_flag("training_cutoffs", "{}")

    with write_record(tmp_path) as record:
        with pytest.raises(StoreError, match="free space"):
            write_past_the_end(record)
        assert (record.flag("halted"), record.flag("training_cutoffs")) == ("", "")


def test_a_step_that_cannot_be_decompressed_is_called_damage(tmp_path):
    fund = Fund(tmp_path)
    fund.run("2024-06-03")
    fund.sql("UPDATE steps SET result = x'00' WHERE name = 'observe'")
    assert "is damaged" in fund("show").err
