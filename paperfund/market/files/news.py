"""Reads news.jsonl."""

from datetime import datetime
from operator import attrgetter
from pathlib import Path

from paperfund.fund.market_data import Headline
from paperfund.tabular import values
from paperfund.tabular.sheet import Column
from paperfund.tabular.table import read_sheet, records

_COLUMNS = {
    "ticker": Column(values.ticker, aliases="symbol", required=True),
    "published": Column(
        values.moment, "date", "publishedat publishedutc pubdate datetime timestamp date", required=True
    ),
    "headline": Column(values.visible_text, aliases="title", required=True),
    "summary": Column(values.text, aliases="description", blank="", minor=True),
    "source": Column(values.text, blank="", minor=True),
}


def read_news(path: Path) -> dict[str, list[Headline]]:
    """Each ticker's headlines, oldest first."""
    headlines = [
        Headline(row["ticker"], row["published"], row["headline"], row["summary"], row["source"])
        for _, row in records(read_sheet(path, _COLUMNS), _COLUMNS)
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
