from datetime import date

import pytest

from paperfund.fund.analysis.facts import number_facts
from paperfund.guardrails.grounding.prose.checker import ProseChecker

VALUES = {"close": 152.025, "return_20d": -0.0324, "return_1d": 0.0018, "revenue": 5.473e9, "volume": 29452300}
GATE = ProseChecker(number_facts("MMM", "3M", VALUES, date(2024, 3, 1), "files"))


@pytest.mark.parametrize(
    ("text", "rendered"),
    [
        ("3M closed at {MMM.close} on 2024-03-01.", "3M closed at $152.03 on 2024-03-01."),
        ("3M closed at ${MMM.close} on March 1, 2024.", "3M closed at $152.03 on March 1, 2024."),
        ("3M has a 20-day return of {MMM.return_20d}%.", "3M has a 20-day return of -3.2%."),
        ("3M returned {{ MMM.return_1d }} today.", "3M returned +0.18% today."),
        ("3M had revenue of {MMM.revenue}.", "3M had revenue of $5.47 billion."),
        ("3M had a volume of {MMM.volume}.", "3M had a volume of 29,452,300."),
    ],
)
def test_references_are_rendered_and_cited(text, rendered):
    verdict = GATE.check(text)
    assert verdict.text == rendered
    assert verdict.problems == ()
    assert any(fact_id in text for citation in verdict.citations for fact_id in citation.fact_ids)


@pytest.mark.parametrize(
    "text",
    [
        "3M has a P/E of {MMM.pe_ratio}.",
        "3M closed at {MMM.close",
        "3M closed at {MMM.close}%.",
        "3M rose 20% today.",
        "3M rose twelve percent today.",
        "3M has $3M of cash.",
        "3M closed at 2024.",
    ],
)
def test_an_unknown_reference_or_an_unsupported_figure_is_blocked(text):
    assert not GATE.check(text).supported
