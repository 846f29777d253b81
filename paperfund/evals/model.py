"""The model that a suite tests, and how it is reached."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from paperfund.fund.money import from_micros
from paperfund.gateway.models import Model, Policy
from paperfund.gateway.providers.endpoint import resolve
from paperfund.settings.loader import load_secrets, load_settings
from paperfund.settings.sections import ModelsSection


@dataclass(frozen=True)
class ModelUnderTest:
    model: Model
    policy: Policy
    budget_micros: int  # for all the scenarios together
    # Any server can answer to a model's name, so a result must say when it was not the provider's own.
    custom_base_url: bool
    secrets: Mapping[str, str] = field(repr=False)

    @property
    def label(self) -> str:
        caveat = " at a custom base_url (whatever answers there, which may not be that model)"
        return self.model.name + (caveat if self.custom_base_url else "")

    def spending(self, cost_micros: int) -> dict[str, object]:
        """The report's fields on cost."""
        spent = {"cost": from_micros(cost_micros), "budget": from_micros(self.budget_micros)}
        return {"custom_base_url": self.custom_base_url, **spent}


def load_model(name: str, budget: Decimal, fund: Path | None) -> ModelUnderTest:
    """Raises, having sent nothing, if the model could not be called."""
    models = load_settings(fund).file.models if fund else ModelsSection()
    secrets = load_secrets(fund) if fund else {variable: value for variable, value in os.environ.items() if value}
    # Without fallbacks, whose answers would be scored as this model's.
    (model,) = models.for_role("manager", name).model_copy(update={"fallback": []}).route("manager")
    endpoint = resolve(model, secrets)
    endpoint.require_key()
    return ModelUnderTest(model, models.policy(), int(budget * 1_000_000), endpoint.url is not None, secrets)
