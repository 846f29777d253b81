from paperfund.evals.grounding import score_grounding


def test_the_gate_holds_its_score_on_the_cases_that_it_was_built_on():
    score = score_grounding()
    assert score.blocked_share(supported=False) >= 0.997
    assert score.blocked_share(supported=True) <= 0.022
