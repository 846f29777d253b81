"""What a writer hands in: evidence that code can prove, and a view in the writer's own words."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

Claims = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given or [])]


class Argument(BaseModel):
    model_config = ConfigDict(frozen=True)

    evidence: Claims = []
    view: str = ""
