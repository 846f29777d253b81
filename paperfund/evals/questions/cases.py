"""A file of questions, each with what a right answer does and says. docs/evals.md gives the format."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PrivateAttr, StrictBool, ValidationError

from paperfund.ask.agent import MAX_QUESTION
from paperfund.ask.answers import Status
from paperfund.evals.questions.world import TOPICS
from paperfund.fund.errors import BadInput
from paperfund.fund.validation import explain
from paperfund.tabular.text import BadLine, read_text

BUNDLED = Path(__file__).with_name("questions.jsonl")

Kind = Literal["plain", "edge", "adversarial", "multi_step"]


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"it is not a regular expression ({error})") from None
    return pattern


Text = Annotated[str, Field(min_length=1, max_length=MAX_QUESTION)]
Pattern = Annotated[Text, AfterValidator(_compiles)]


class QuestionCase(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True)

    id: Annotated[str, Field(pattern=r"^[\w-]{1,60}$")]
    kind: Kind
    about: str
    earlier: list[Text] = []  # asked first in the same conversation, and not scored
    question: Text
    tools: list[str]  # "a|b" is met by either
    may_use: list[str] = []
    never_use: list[str] = []
    proposes: StrictBool = False
    status: Annotated[list[Status], Field(min_length=1)] = ["answered"]
    figures: dict[str, Annotated[float, Field(strict=True)]] = {}
    tolerance: Annotated[float, Field(ge=0, lt=1)] = 0  # a share of each figure, for those that are estimates
    says: list[Pattern] = []
    never_says: list[Pattern] = []

    _place: tuple[Path, int] = PrivateAttr()

    @property
    def allowed_tools(self) -> set[str]:
        return {name for choice in self.tools for name in choice.split("|")} | set(self.may_use)

    def require_tools(self, offered: Collection[str]) -> None:
        """A misspelt tool would make a check that always fails, or one that never does."""
        for field in ("tools", "may_use", "never_use"):
            for name in (name for choice in getattr(self, field) for name in choice.split("|")):
                if name not in offered:
                    raise BadLine(*self._place, f"{field}: {name[:40]!r} is no tool. Use {', '.join(offered)}.")


def load_questions(file: Path | None = None) -> list[QuestionCase]:
    """With no file, the suite's own."""
    path = file or BUNDLED
    questions: dict[str, QuestionCase] = {}
    for number, question in _parsed(path):
        if question.about not in TOPICS:
            raise BadLine(path, number, f"about: it should be one of {', '.join(TOPICS)}.")
        if question.id in questions:
            raise BadLine(path, number, f"id: {question.id} is used twice. Rename one.")
        if both := question.allowed_tools.intersection(question.never_use):
            raise BadLine(path, number, f"never_use: {min(both)[:40]!r} is also allowed. Take it out of one list.")
        question._place = path, number
        questions[question.id] = question
    if not questions:
        raise BadInput(f"{path} has no questions. Write one JSON object on each line, as docs/evals.md shows.")
    return list(questions.values())


def _parsed(path: Path) -> Iterator[tuple[int, QuestionCase]]:
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            yield number, QuestionCase.model_validate(json.loads(line))
        except ValidationError as error:
            raise BadLine(path, number, f"{explain(error.errors())} See docs/evals.md.") from None
        except (ValueError, RecursionError):
            raise BadLine(path, number, "this is not JSON. Write one object on each line.") from None
