"""Short posts, sent through apprise."""

import logging
import re
from collections.abc import Iterable, Mapping

from paperfund.fund.accounting.doubts import doubt_warning
from paperfund.fund.decisions.arguments import Argument
from paperfund.fund.decisions.meeting import RULES, Passage, is_custom_author
from paperfund.fund.errors import FundError
from paperfund.fund.runs import DECIDE, FETCH, OBSERVE, Run
from paperfund.guardrails.grounding.gate import Gate
from paperfund.stores.fund.record import Record

POSTS, ALERTS = "APPRISE_POSTS", "APPRISE_ALERTS"
MAX_POST_LENGTH = 280
_X_URL_WITHOUT_MODE = re.compile(r"(?<![^\s,])(?:x|twitter)://(?![^\s,]*[?&]mode=)[^\s,]+")
_NAV_AND_RETURN = Argument(evidence=["FUND.nav", "FUND.return_since_inception"])


class Channel:
    """The apprise URLs in one variable. They are secrets, so errors name only the variable."""

    def __init__(self, variable: str, secrets: Mapping[str, str]) -> None:
        from apprise import Apprise

        logging.getLogger("apprise").disabled = True  # its warnings quote URLs and servers' replies
        self._variable, self._services = variable, Apprise()
        if variable not in secrets:
            raise FundError(f"{variable} is not set. Put one or more apprise URLs in it, in the environment or .env.")
        urls = _X_URL_WITHOUT_MODE.sub(_as_a_tweet, secrets[variable]) if variable == POSTS else secrets[variable]
        if not self._services.add(urls) or not self._services:
            raise FundError(f"{variable} holds something that is not an apprise URL. Correct it.")

    def send(self, text: str) -> None:
        # An at sign that came from a headline or a model must not become a mention.
        if not self._services.notify(text.replace("@", "@\N{ZERO WIDTH SPACE}"), body_format="text"):
            raise FundError(f"A service in {self._variable} did not take the message. Check its URL.")


def _as_a_tweet(url: re.Match[str]) -> str:
    """apprise would otherwise send it as a direct message."""
    return f"{url[0]}{'&' if '?' in url[0] else '?'}mode=tweet"


def post_decision(record: Record, run: Run, channel: Channel, url: str | None) -> None:
    if not (decision := record.steps.get(run.run_id, DECIDE)):
        return
    fallback = Gate.of(record.steps.require(run.run_id, OBSERVE)).prove(_NAV_AND_RETURN).passage
    drafts = [*_drafts(decision.author, decision.summary), (RULES, fallback.text)]
    _post_once(
        record,
        channel,
        f"day {run.day}",
        f"{run.terms.mandate.name}, {run.day}",
        _with_price_warning(record, run, drafts),
        url,
    )


def post_letter(record: Record, channel: Channel, url: str | None) -> None:
    letter = record.letters.latest()
    if letter and (run := record.runs.get(letter.day.isoformat())) and run.mode == "live":
        heading = f"{run.terms.mandate.name}, week to {letter.day}"
        drafts = [draft for paragraph in letter.paragraphs[:1] for draft in _drafts(letter.author, paragraph)]
        _post_once(record, channel, f"letter {letter.day}", heading, _with_price_warning(record, run, drafts), url)


def _with_price_warning(record: Record, run: Run, drafts: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Adds any warning about doubtful prices to each draft. The last draft is then the warning alone."""
    doubt = doubt_warning(record.steps.require(run.run_id, FETCH).doubts, run.terms.mandate.currency)
    return [*((author, f"{words} {doubt}") for author, words in drafts if words), (RULES, doubt)] if doubt else drafts


def _drafts(author: str, passage: Passage) -> list[tuple[str, str]]:
    """Drafts in order of preference: the whole passage, the opinion alone, the evidence alone."""
    return [(author, text.strip()) for text in (passage.text, passage.prose, passage.text[len(passage.prose) :])]


def _post_once(
    record: Record, channel: Channel, key: str, heading: str, drafts: Iterable[tuple[str, str]], url: str | None
) -> None:
    """Sends the first draft that fits whole, since cutting a checked text could change what it claims."""
    for author, words in drafts:
        writer = "rules" if author == RULES else "the owner's code" if is_custom_author(author) else "a model"
        text = f"{heading}: {words}\nA paper fund, not advice. Written by {writer}." + (f" {url}" if url else "")
        if words and len(text) <= MAX_POST_LENGTH:
            if record.posts.claim(key, text):
                channel.send(text)
            return
