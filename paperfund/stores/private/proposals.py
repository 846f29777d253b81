"""The changes that wait for the user's word, and what became of each."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from uuid import uuid4

from sqlalchemy import select

from paperfund.stores.columns import from_row
from paperfund.stores.database import Database
from paperfund.stores.private.tables import proposals

PROPOSAL_LIFE = timedelta(minutes=15)

ProposalStatus = Literal["waiting", "confirmed", "declined", "withdrawn", "expired", "failed"]


@dataclass(frozen=True)
class StoredProposal:
    action: str
    entry: str
    status: ProposalStatus
    outcome: str  # what the user was told when it was settled


class Proposals:
    def __init__(self, database: Database, clock: Callable[[], datetime]) -> None:
        self._database, self._clock = database, clock

    def add(self, action: str, target: str, entry: str, exchange: str, record: str = "") -> str:
        """Withdraws any that wait on the same record, wherever they were proposed: all targets share the records."""
        row = {"id": uuid4().hex, "action": action, "target": target, "entry": entry, "status": "waiting"}
        with self._database.transaction():
            if record:
                older = proposals.update().where(proposals.c.record == record, proposals.c.status == "waiting")
                self._database.execute(older.values(status="withdrawn"))
            self._database.insert(
                proposals, [row | {"proposed_at": self._clock(), "exchange": exchange, "record": record}]
            )
        return row["id"]

    def find(self, proposal_id: str, target: str) -> StoredProposal | None:
        query = select(proposals).where(proposals.c.id == proposal_id, proposals.c.target == target)
        for row in self._database.execute(query):
            has_expired = row.status == "waiting" and row.proposed_at <= self._clock() - PROPOSAL_LIFE
            return from_row(StoredProposal, row, status="expired" if has_expired else row.status)
        return None

    def take(self, proposal_id: str, target: str, *, confirmed: bool) -> bool:
        """True for the first who asks in time and for nobody after: so it is carried out once."""
        waiting = proposals.update().where(
            proposals.c.id == proposal_id,
            proposals.c.target == target,
            proposals.c.status == "waiting",
            proposals.c.proposed_at > self._clock() - PROPOSAL_LIFE,
        )
        return bool(self._database.changes(waiting, {"status": "confirmed" if confirmed else "declined"}))

    def settle(self, proposal_id: str, outcome: str, *, failed: bool = False) -> None:
        changes = {"outcome": outcome} | ({"status": "failed"} if failed else {})
        self._database.execute(proposals.update().where(proposals.c.id == proposal_id), changes)
