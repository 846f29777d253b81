import os
from datetime import date

import pytest

from paperfund.evals.retrieval import RetrievalCase, rank_of_answer, score_retrieval, suite_notes, suite_questions
from paperfund.fund.decisions.memories import Memory


@pytest.mark.parametrize("chunked", [True, False])
def test_every_question_has_exactly_one_answer(chunked):
    notes = suite_notes(chunked)
    for question in suite_questions():
        assert sum(bool(rank_of_answer(question, [note], by_file=False)) for note in notes) == 1, question


def test_another_passage_of_the_right_file_counts_only_by_file():
    question = RetrievalCase("keyword", "debt", "a.md", "debt is high")
    passages = [("debt is high", "b.md"), ("cash is low", "a.md > Cash"), ("its debt is high", "a.md > Debt")]
    results = [Memory("note", date.min, text, source=source) for text, source in passages]
    assert rank_of_answer(question, results, by_file=False) == 3
    assert rank_of_answer(question, results, by_file=True) == 2
    assert rank_of_answer(question, results[:2], by_file=False) is None


def test_hashing_scores_as_documented():
    score = score_retrieval("hashing", chunked=True)
    assert (score.questions, score.hit_at_1, score.hit_at_5, score.mrr) == pytest.approx(
        (78, 0.513, 0.615, 0.552), abs=0.001
    )


@pytest.mark.skipif(not os.environ.get("PAPERFUND_TEST_MINILM"), reason="set PAPERFUND_TEST_MINILM=1 once it is cached")
def test_minilm_finds_paraphrases():
    assert score_retrieval("minilm", chunked=True, style="paraphrase").hit_at_5 >= 0.65
