"""Fetches headlines and company names from Yahoo. All of it is untrusted text."""

from datetime import UTC, datetime
from typing import Any

from paperfund.fund.market_data import UNCLASSIFIED, Company, Headline
from paperfund.market.company_names import prose_name
from paperfund.market.yahoo.yfinance_setup import load_yfinance

_MAX_HEADLINES = 20
_LONGEST_NAME = 100
_LONGEST_TEXT = 400


def fetch_headlines(ticker: str) -> list[Headline]:
    """The newest few, oldest first. Of duplicates, the earliest is kept."""
    articles = load_yfinance().Ticker(ticker).get_news(count=_MAX_HEADLINES)
    headlines = filter(None, (_headline(ticker, article["content"]) for article in articles))
    firsts: dict[str, Headline] = {}
    for headline in sorted(headlines, key=lambda headline: (headline.published, headline.text)):
        firsts.setdefault(headline.text.casefold(), headline)
    return list(firsts.values())


def fetch_company(ticker: str) -> Company | None:
    profile = load_yfinance().Ticker(ticker).get_info()
    name = _one_line(profile.get("longName") or profile.get("shortName"), _LONGEST_NAME)
    sector = _one_line(profile.get("sector"), _LONGEST_NAME)
    return Company(ticker, prose_name(name), sector or UNCLASSIFIED) if name else None


def _headline(ticker: str, article: dict[str, Any]) -> Headline | None:
    try:
        published = datetime.fromisoformat(article.get("pubDate") or article["displayTime"])
    except (KeyError, TypeError, ValueError):
        return None
    text = _one_line(article.get("title"), _LONGEST_TEXT)
    if not text or published.tzinfo is None:
        return None
    summary = _one_line(article.get("summary"), _LONGEST_TEXT)
    publisher = _one_line((article.get("provider") or {}).get("displayName"), _LONGEST_NAME)
    return Headline(ticker, published.astimezone(UTC), text, summary, publisher)


def _one_line(text: object, longest: int) -> str:
    if not isinstance(text, str):
        return ""
    line = " ".join("".join(character if character.isprintable() else " " for character in text).split())
    # Cut between words, since a truncated number would be a wrong number.
    return line if len(line) <= longest else line[:longest].rsplit(" ", 1)[0] + "…"
