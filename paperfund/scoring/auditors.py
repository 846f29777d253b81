"""How each auditor has done on the false texts that were planted in its calls."""

from collections import defaultdict
from dataclasses import dataclass

from paperfund.fund.decisions.meeting import AuditTest
from paperfund.fund.runs import AUDITED
from paperfund.stores.fund.history import results
from paperfund.stores.fund.record import Record


@dataclass(frozen=True)
class AuditorScore:
    model: str
    audits: int
    passed: int  # those in which it caught every planted text
    planted: int
    caught: int


def auditor_scores(record: Record) -> tuple[AuditorScore, ...]:
    """Covers the audits of both daily runs and weekly letters."""
    by_model = defaultdict[str, list[AuditTest]](list)
    of_days = (test for _, audit in results(record, AUDITED) for test in audit.tests)
    for test in (*of_days, *(test for letter in record.letters.all() for test in letter.audit)):
        by_model[test.model].append(test)
    return tuple(
        AuditorScore(
            model,
            len(tests),
            sum(test.passed for test in tests),
            sum(test.planted for test in tests),
            sum(test.caught for test in tests),
        )
        for model, tests in sorted(by_model.items())
    )
