"""An argument: evidence that code can prove, and a view in the writer's own words."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict


def _claims(given: object) -> list[str]:
    """Converts each item to a string, so that a malformed claim is blocked without failing the whole reply."""
    return [str(claim) for claim in (given if isinstance(given, list | tuple) else [given]) if claim is not None]


Claims = Annotated[list[str], BeforeValidator(_claims)]


class Argument(BaseModel):
    model_config = ConfigDict(frozen=True)

    evidence: Claims = []
    view: Annotated[str, BeforeValidator(lambda given: "" if given is None else given)] = ""
