"""The public `check` function: runs the prose checker on the caller's text and facts."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from pydantic import BaseModel, FiniteFloat, StrictStr, ValidationError, model_validator

from paperfund.fund.analysis.facts import Fact
from paperfund.fund.analysis.metrics import METRICS, Unit
from paperfund.fund.errors import BadInput
from paperfund.fund.validation import explain
from paperfund.guardrails.grounding.prose.checker import ProseChecker
from paperfund.guardrails.grounding.verdicts import MAX_LENGTH, Verdict


class _GivenFact(BaseModel):
    id: str = ""
    subject: str
    name: str = ""
    metric: str
    value: StrictStr | FiniteFloat
    unit: Unit
    as_of: date
    source: str = ""

    @model_validator(mode="after")
    def _value_fits_unit(self) -> "_GivenFact":
        if isinstance(self.value, str) != (self.unit == "text"):
            raise ValueError('the value must be a number without quotes, or else the unit must be "text"')
        if self.metric in METRICS and METRICS[self.metric].unit != self.unit:
            raise ValueError(f'the unit of {self.metric} must be "{METRICS[self.metric].unit}"')
        return self


def check(text: str, facts: Iterable[Mapping[str, Any]], *, currency: str = "USD") -> Verdict:
    """Test every claim in `text` against `facts`. Raises BadInput for a malformed fact or an overlong text."""
    return ProseChecker(read_facts(facts), currency=currency).check(require_short(text))


def require_short(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise BadInput(f"The text has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. Check it in parts.")
    return text


def read_facts(given: Iterable[Mapping[str, Any]]) -> list[Fact]:
    facts: dict[str, Fact] = {}
    for number, values in enumerate(given, start=1):
        try:
            parsed = _GivenFact.model_validate(values)
        except ValidationError as error:
            hint = "A fact has subject, metric, value, unit and as_of."
            raise BadInput(f"Fact {number}: {explain(error.errors())} {hint}") from None
        fact_id = parsed.id or f"{parsed.subject}.{parsed.metric}"
        fact = Fact(**dict(parsed))._replace(id=fact_id, name=parsed.name or parsed.subject)
        if facts.get(fact_id, fact) != fact and fact.unit == "text":
            fact = fact._replace(id=f"{fact_id}_{number}")
        if facts.setdefault(fact.id, fact) != fact:
            raise BadInput(f"Fact {number} gives {fact_id} a second value. Remove one of them.")
    return list(facts.values())
