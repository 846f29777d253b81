"""A small real model's replies. Which should pass is model-labelled."""

import json
import re

import pytest

from paperfund import check
from paperfund.fund.analysis.metrics import METRICS
from tests.support.shared import shared_data

RENAMED = {
    "vol_20d": "volatility_20d",
    "pe": "pe_ratio",
    "rev_growth": "revenue_growth",
    "op_margin": "operating_margin",
}


def converted(given):
    subject, metric = given["key"].split(".")
    metric = RENAMED.get(metric, metric.replace("ret_", "return_"))
    value = float(given["value"].strip("$%")) / (100 if given["value"].endswith("%") else 1)
    name = {"MSFT": "Microsoft"}.get(subject, subject)
    return {"subject": subject, "name": name, "metric": metric, "value": value, "unit": METRICS[metric].unit} | {
        "as_of": "2024-06-03"
    }


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        (8, "wrong_subject"),
        (9, "wrong_value"),
        (10, "no_fact"),
        (11, "wrong_sign"),
        (12, "wrong_sign"),
        (13, "wrong_metric"),
        (23, "wrong_period"),
        (24, "wrong_value"),
        (18, None),
        (21, None),
    ],
)
def test_a_real_reply(line, kind):
    reply = json.loads(shared_data("claims/small-model-replies.jsonl").read_text().splitlines()[line - 1])
    text = json.loads(reply["output"])["thesis"] if reply["task"] == "json_schema" else reply["output"]
    verdict = check(re.sub(r"\[F\d+\]|F\d+:", "", text), map(converted, reply["facts"]))
    assert verdict.supported == (kind is None), verdict.problems
    assert kind is None or kind in {problem.kind for problem in verdict.problems}, verdict.problems
