"""One asker's stored conversations, as whole answers."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel, Field

from paperfund.ask.answers import Answer
from paperfund.stores.private.conversations import Asker, Exchange, Heading
from paperfund.stores.private.database import PrivateStore


class PastExchange(BaseModel):
    question: str
    asked_at: datetime
    text: str
    answer: Answer | None = Field(description="Null for one stored by release 0.1, which kept only the text")
    helpful: bool | None


@dataclass(frozen=True)
class History:
    private: PrivateStore
    asker: Asker

    def headings(self) -> list[Heading]:
        return self.private.conversations.headings(self.asker)

    def read(self, conversation: str) -> list[PastExchange]:
        return [
            PastExchange(
                question=each.question,
                asked_at=each.asked_at,
                text=each.answer,
                answer=self._answer(each),
                helpful=each.helpful,
            )
            for each in self.private.conversations.recent(self.asker, conversation)
        ]

    def delete(self, conversation: str) -> bool:
        return self.private.conversations.delete(self.asker, conversation)

    def _answer(self, exchange: Exchange) -> Answer | None:
        """As it was given, but with its proposal as that stands now."""
        if exchange.document is None:
            return None
        answer = Answer.model_validate_json(exchange.document)
        if answer.proposal and (stored := self.private.proposals.find(answer.proposal.id, self.asker.target)):
            answer.proposal.status, answer.proposal.outcome = stored.status, stored.outcome
        return answer
