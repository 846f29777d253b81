"""Short posts and alerts, sent through apprise."""

import logging
from collections.abc import Iterable, Mapping

from paperfund.fund.arguments import Argument
from paperfund.fund.decisions import RULES, Passage, is_own_author
from paperfund.fund.errors import FundError
from paperfund.fund.runs import DECIDE, OBSERVE, Run
from paperfund.guardrails.grounding.gate import Gate
from paperfund.stores.record import Record

POSTS, ALERTS = "APPRISE_POSTS", "APPRISE_ALERTS"
MAX_POST_LENGTH = 280
_STANDING = Argument(evidence=["FUND.nav", "FUND.return_since_inception"])


class Channel:
    """The apprise URLs in one variable. They are secrets, so errors name only the variable."""

    def __init__(self, variable: str, secrets: Mapping[str, str]) -> None:
        from apprise import Apprise

        logging.getLogger("apprise").disabled = True  # its warnings quote URLs and servers' replies
        self._variable, self._services = variable, Apprise()
        if variable not in secrets:
            raise FundError(f"{variable} is not set. Put one or more apprise URLs in it, in the environment or .env.")
        if not self._services.add(secrets[variable]) or not self._services:
            raise FundError(f"{variable} holds something that is not an apprise URL. Correct it.")

    def send(self, text: str) -> None:
        # An at sign that came from a headline or a model must not summon anyone.
        if not self._services.notify(text.replace("@", "@\N{ZERO WIDTH SPACE}"), body_format="text"):
            raise FundError(f"A service in {self._variable} did not take the message. Check its URL.")


def post_decision(record: Record, run: Run, channel: Channel, url: str | None) -> None:
    if not (decision := record.steps.get(run.run_id, DECIDE)):
        return
    standing = Gate.of(record.steps.require(run.run_id, OBSERVE)).prove(_STANDING).passage
    drafts = [*_forms(decision.author, decision.summary), (RULES, standing.text)]
    _post_once(record, channel, f"day {run.day}", f"{run.terms.mandate.name}, {run.day}", drafts, url)


def post_letter(record: Record, channel: Channel, url: str | None) -> None:
    letter = record.letters.latest()
    if letter and (run := record.runs.get(letter.day.isoformat())) and run.mode == "live":
        heading = f"{run.terms.mandate.name}, week to {letter.day}"
        drafts = [form for paragraph in letter.paragraphs[:1] for form in _forms(letter.author, paragraph)]
        _post_once(record, channel, f"letter {letter.day}", heading, drafts, url)


def alert(run: Run, channel: Channel, resume: str) -> None:
    channel.send(f"{run.terms.mandate.name}: the run of {run.day} failed. {run.error}\nFinish it with: {resume}")


def _forms(author: str, passage: Passage) -> list[tuple[str, str]]:
    """The whole, or else the view, or else the evidence."""
    return [(author, text.strip()) for text in (passage.text, passage.prose, passage.text[len(passage.prose) :])]


def _post_once(
    record: Record, channel: Channel, key: str, heading: str, drafts: Iterable[tuple[str, str]], url: str | None
) -> None:
    """Sends the first draft that fits whole, since cutting a checked text could change what it claims."""
    for author, words in drafts:
        writer = "rules" if author == RULES else "the owner's code" if is_own_author(author) else "a model"
        text = f"{heading}: {words}\nA paper fund, not advice. Written by {writer}." + (f" {url}" if url else "")
        if words and len(text) <= MAX_POST_LENGTH:
            if record.posts.claim(key, text):
                channel.send(text)
            return
