"""Weekly letters, and the posts and alerts that have gone out."""

from datetime import date
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.dialects.sqlite import insert

from paperfund.fund.decisions.meeting import Letter
from paperfund.stores.columns import from_json, to_json
from paperfund.stores.database import Database
from paperfund.stores.fund.digest import chained, letter_line
from paperfund.stores.fund.tables import letters, posts, runs


class StoredLetter(NamedTuple):
    day: date
    after: str  # the last run when it was written; empty for a letter of the first format
    digest: str | None
    line: str


class Letters:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, letter: Letter) -> None:
        text, execute = to_json(letter), self._database.execute
        after = execute(select(func.max(runs.c.run_id)))[0][0]
        run_digest = execute(select(runs.c.digest).where(runs.c.run_id == str(letter.day)))[0][0]
        row = {"day": letter.day, "letter": text, "after": after, "digest": chained(run_digest, [letter_line(text)])}
        self._database.insert(letters, [row])

    def stored(self) -> list[StoredLetter]:
        """The letters in the order of the digest chain."""
        rows = self._database.execute(select(letters).order_by(letters.c.after, letters.c.day))
        return [StoredLetter(row.day, row.after, row.digest, letter_line(row.letter)) for row in rows]

    def all(self) -> list[Letter]:
        """Oldest first."""
        rows = self._database.execute(select(letters.c.letter).order_by(letters.c.day))
        return [from_json(Letter, row.letter) for row in rows]

    def latest(self) -> Letter | None:
        rows = self._database.execute(select(letters.c.letter).order_by(letters.c.day.desc()).limit(1))
        return from_json(Letter, rows[0].letter) if rows else None

    def days(self) -> set[date]:
        return {row.day for row in self._database.execute(select(letters.c.day))}


class Posts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def has(self, key: str) -> bool:
        return bool(self._database.execute(select(posts.c.key).where(posts.c.key == key)))

    def claim(self, key: str, text: str) -> bool:
        """True only the first time. It commits before sending, so a kill may lose a post but never repeats one."""
        return bool(self._database.changes(insert(posts).on_conflict_do_nothing(), {"key": key, "text": text}))
