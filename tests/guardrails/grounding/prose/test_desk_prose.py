"""The prose checker on a capable model's own prose. The labels are model-labelled."""

import gzip
import json

import pytest

from paperfund import check
from tests.support.shared import shared_data

FACTS = [
    {"subject": subject, "name": name, "metric": metric, "value": value, "unit": "ratio", "as_of": "2024-06-03"}
    for subject, name, values in [
        ("AAPL", "Apple", {"return_20d": -0.032, "liabilities_to_assets": 0.8, "weight": 0}),
        ("MSFT", "Microsoft", {"return_20d": 0.029}),
    ]
    for metric, value in values.items()
]


def test_it_blocks_at_most_27_in_100_supported_texts():
    with gzip.open(shared_data("claims/desk-prose.jsonl.gz")) as lines:
        supported = [case for case in map(json.loads, lines) if case["supported"]]
    blocked = [case for case in supported if not check(case["text"], case["facts"]).supported]
    assert len(blocked) / len(supported) <= 0.27


@pytest.mark.parametrize(
    ("text", "supported"),
    [
        ("Apple has liabilities at only {AAPL.liabilities_to_assets} of assets.", True),
        ("Apple returned {MSFT.return_20d} in a month.", False),
        ("Apple returned {MSFT.return_20d} in a month, and Microsoft {AAPL.return_20d}.", False),
        ("Apple rose {AAPL.return_20d} in a month.", False),
    ],
)
def test_a_reference_is_trusted_unless_it_is_plainly_misused(text, supported):
    assert check(text, FACTS).supported == supported


def test_a_sentence_in_which_nothing_was_tested_is_reported():
    verdict = check("Apple fell 3.2% in a month.  Its brand is strong.\n\n---\nMicrosoft rose 50% in a month.", FACTS)
    assert [verdict.text[start:end] for start, end in verdict.unchecked] == ["Its brand is strong."]
