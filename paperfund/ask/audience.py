"""Who an agent answers, and so which stored questions, ratings and costs it may show."""

import re
from dataclasses import dataclass
from hashlib import sha256
from uuid import uuid4

from paperfund.stores.private.conversations import Asker

_MONTHS_SPEND = re.compile(r"\$[\d,.]+ of this month's \$[\d,.]+ is spent")


@dataclass(frozen=True)
class Audience:
    """The owner, or the visitors of a served fund."""

    target: str = ""  # conversations and proposals stay where they were made
    is_shared: bool = False  # each visitor has their own conversations, and totals leave out what was asked elsewhere
    inherits: str | None = None  # a target whose exchanges from release 0.1 are shown too

    @classmethod
    def of_served_fund(cls, target: str, *, with_property: bool) -> "Audience":
        """Release 0.1 let every question see the records, so its exchanges are shown only where the records are."""
        if with_property:
            return cls(f"{target}-served-with-property", True, target)
        return cls(f"{target}-served", True)

    def asker(self, visitor: str) -> Asker:
        """A visitor's key opens their conversations, so only its hash is stored."""
        digest = sha256(visitor.encode()).hexdigest() if visitor and self.is_shared else ""
        return Asker(self.target, digest, self.inherits)

    @property
    def counted(self) -> str | None:
        """The one target that totals cover, or None for all."""
        return self.target if self.is_shared else None

    @property
    def scope_prefix(self) -> str:
        """What the scopes of its model calls begin with. The owner's matches every question's."""
        return f"question {self.target} " if self.is_shared else "question "

    def new_scope(self) -> str:
        return self.scope_prefix + uuid4().hex

    def fit_to_show(self, warning: str) -> str:
        """The month's budget counts questions from elsewhere too, and its refusal says what they cost."""
        return _MONTHS_SPEND.sub("this month's budget does not cover it", warning) if self.is_shared else warning
