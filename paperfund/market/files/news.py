"""Reads news.jsonl."""

from datetime import datetime
from operator import attrgetter
from pathlib import Path

from paperfund.fund.inputs import Headline
from paperfund.market.files import values
from paperfund.market.files.records import Column, read_json_lines

_COLUMNS = {
    "ticker": Column(values.ticker, required=True),
    "published": Column(values.moment, required=True),
    "headline": Column(values.visible_text, required=True),
    "summary": Column(values.text, blank=""),
    "source": Column(values.text, blank=""),
}


def read_news(path: Path) -> dict[str, list[Headline]]:
    """Each ticker's headlines, oldest first."""
    headlines = [
        Headline(row["ticker"], row["published"], row["headline"], row["summary"], row["source"])
        for _, row in read_json_lines(path, _COLUMNS)
    ]
    # Feeds carry one story under several publishers. Sorting on every field makes the copy that is kept
    # independent of the order of the lines.
    unique: dict[tuple[str, datetime, str], Headline] = {}
    for headline in sorted(headlines, key=attrgetter("published", "text", "summary", "publisher")):
        unique[headline.ticker, headline.published, headline.text] = headline
    by_ticker: dict[str, list[Headline]] = {}
    for headline in unique.values():
        by_ticker.setdefault(headline.ticker, []).append(headline)
    return by_ticker
