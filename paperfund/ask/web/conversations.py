"""The routes that list, read and delete conversations."""

from typing import Annotated

from fastapi import APIRouter, Header

from paperfund.ask.agent import Agent
from paperfund.ask.history import History, PastExchange
from paperfund.ask.web.errors import Refusal
from paperfund.ask.web.schemas import Confirmation
from paperfund.fund.errors import BadInput
from paperfund.stores.private.conversations import Heading

Visitor = Annotated[
    str,
    Header(
        alias="X-Visitor",
        min_length=16,
        max_length=100,
        description="A random key of the caller's own. On a served fund, only it opens the conversations held with it",
    ),
]


def conversation_routes(agent: Agent) -> APIRouter:
    routes = APIRouter()

    def history(visitor: str) -> History:
        if agent.audience.is_shared and not visitor:
            raise BadInput("A served fund keeps its visitors apart. Send the X-Visitor header that you asked with.")
        return History(agent.private, agent.audience.asker(visitor))

    @routes.get("/conversations")
    def conversations(visitor: Visitor = "") -> list[Heading]:
        """The caller's conversations, the latest first."""
        return history(visitor).headings()

    @routes.get("/conversations/{conversation:path}")
    def read_conversation(conversation: str, visitor: Visitor = "") -> list[PastExchange]:
        """Its questions and whole answers, the oldest first."""
        if not (exchanges := history(visitor).read(conversation)):
            raise _missing()
        return exchanges

    @routes.delete("/conversations/{conversation:path}")
    def delete_conversation(conversation: str, visitor: Visitor = "") -> Confirmation:
        """For good, with its ratings and proposals. What it cost still counts against the budget."""
        if not history(visitor).delete(conversation):
            raise _missing()
        return Confirmation(message="The conversation is deleted.")

    return routes


def _missing() -> Refusal:
    return Refusal(404, "not_found", "There is no such conversation here. It may have been deleted.")
