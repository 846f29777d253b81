from typing import get_args

from paperfund.guardrails.grounding.vocabulary import WordClass, vocabulary


def test_the_type_and_the_vocabulary_name_the_same_classes_of_words():
    assert set(get_args(WordClass)) == set(vocabulary().words)
