"""The routes of the calculators' forms and the property records."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from paperfund.ask.agent import Agent
from paperfund.ask.answers import Answer
from paperfund.ask.forms.fields import Form, as_typed, calculator_forms, form_of
from paperfund.ask.tools.properties import CHANGE_PROPERTY
from paperfund.ask.web.conversations import Visitor
from paperfund.ask.web.errors import FormErrorBody, Refusal
from paperfund.ask.web.questions import Questions
from paperfund.ask.web.schemas import FormBody
from paperfund.household.properties import PropertyChange, format_detail
from paperfund.stores.private.properties import Property


class Records(BaseModel):
    records: list[dict[str, str]] = Field(description="By the form's field names, as they would be typed")
    form: Form
    can_write: bool


def form_routes(agent: Agent, questions: Questions) -> APIRouter:
    routes = APIRouter()

    @routes.get("/forms")
    def forms() -> list[Form]:
        """A form for each calculator."""
        return calculator_forms(agent.toolbox.tools)

    @routes.post("/forms/{tool}", responses={400: {"model": FormErrorBody}})
    async def submit_form(tool: str, filled: FormBody, visitor: Visitor = "") -> Answer:
        """Runs a calculator, or proposes with `change_property`. No model is asked."""
        return await questions.run(lambda: agent.submit(tool, filled.values, filled.conversation, visitor))

    @routes.get("/properties")
    def properties() -> Records:
        """The property records, and the form that changes them."""
        if not agent.offers_property:
            raise Refusal(404, "not_found", "This server offers no property records. Start it with --with-property.")
        return Records(
            records=list(map(_as_typed, agent.private.properties.all())),
            form=form_of(CHANGE_PROPERTY, "The homes and rentals that you own, in US dollars.", PropertyChange),
            can_write=CHANGE_PROPERTY in agent.writers,
        )

    return routes


def _as_typed(record: Property) -> dict[str, str]:
    fields = PropertyChange.model_fields
    typed = {name: as_typed(getattr(record, name), field) for name, field in fields.items() if name != "action"}
    return typed | ({"rate": format_detail(record, "rate")} if record.rate else {})  # with all its places
