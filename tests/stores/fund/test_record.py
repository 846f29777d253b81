from datetime import UTC, date, datetime

import pytest

from paperfund.fund.mandate import Mandate
from paperfund.fund.runs import FETCH, Fetched, Run, Terms
from paperfund.stores.database import StoreError
from paperfund.stores.fund.record import write_record

RUN = Run(date(2024, 6, 3), "simulated", "decide", datetime(2024, 6, 3, 20, tzinfo=UTC), Terms(Mandate(("A",))))
FETCHED = Fetched("files", (), ())


@pytest.fixture
def record(tmp_path):
    with write_record(tmp_path) as record:
        record.runs.begin(RUN)
        yield record


def test_a_run_reads_back_as_it_was_stored(record):
    assert record.runs.last() == RUN


def test_a_step_saved_again_does_nothing_and_other_content_is_an_error(record):
    effects = []
    for _ in range(2):
        record.steps.save(RUN.run_id, FETCH, FETCHED, lambda: effects.append(1))
    assert effects == [1]
    with pytest.raises(StoreError, match="another result"):
        record.steps.save(RUN.run_id, FETCH, Fetched("files", ("A",), ()))


def test_a_step_and_its_effects_commit_together_even_inside_a_days_commit(record):
    def effects():
        record.set_flag("halted", "yes")
        raise ZeroDivisionError

    with record.database.one_commit(), pytest.raises(ZeroDivisionError):
        record.steps.save(RUN.run_id, FETCH, FETCHED, effects)
    assert record.steps.get(RUN.run_id, FETCH) is None
    assert record.flag("halted") == ""
