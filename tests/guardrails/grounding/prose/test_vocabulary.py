import re
from pathlib import Path

from paperfund.guardrails import grounding
from paperfund.guardrails.grounding.vocabulary import vocabulary


def test_the_code_and_the_vocabulary_name_the_same_classes_of_words():
    source = "".join(path.read_text(encoding="utf-8") for path in Path(grounding.__file__).parent.rglob("*.py"))
    assert set(re.findall(r'(?:among\(|words\[)"(\w+)"', source)) == set(vocabulary().words)
