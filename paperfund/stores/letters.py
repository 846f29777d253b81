"""Weekly letters, and the posts that have gone out. They belong to no run, so no digest covers them."""

from datetime import date

from sqlalchemy import select
from sqlalchemy.dialects.sqlite import insert

from paperfund.fund.letters import Letter
from paperfund.stores.codec import from_json, to_json
from paperfund.stores.database import Database
from paperfund.stores.tables import letters, posts


class Letters:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, letter: Letter) -> None:
        self._database.insert(letters, [{"day": letter.day, "letter": to_json(letter)}])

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

    def claim(self, key: str, text: str) -> bool:
        """True only the first time. It commits before the post is sent, so a kill loses a post and repeats none."""
        return bool(self._database.changes(insert(posts).on_conflict_do_nothing(), {"key": key, "text": text}))
