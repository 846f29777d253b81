"""RFC 3161 timestamp tokens for the runs' digests, stored as received."""

from base64 import b64encode

from sqlalchemy import select

from paperfund.stores.database import Database
from paperfund.stores.fund.tables import timestamps


class Timestamps:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, digest: str, token: bytes) -> None:
        self._database.insert(timestamps, [{"digest": digest, "token": b64encode(token).decode()}], keep_first=True)

    def get(self, digest: str) -> str | None:
        """The digest's token, in base64."""
        rows = self._database.execute(select(timestamps.c.token).where(timestamps.c.digest == digest))
        return rows[0].token if rows else None

    def digests(self) -> set[str]:
        return {row.digest for row in self._database.execute(select(timestamps.c.digest))}
