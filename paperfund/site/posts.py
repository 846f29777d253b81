"""Short posts and alerts, sent through apprise."""

import logging
from collections.abc import Iterable, Mapping

from paperfund.fund.decisions import RULES, Passage, is_own_author
from paperfund.fund.errors import FundError
from paperfund.fund.runs import DECIDE, OBSERVE, Run
from paperfund.guardrails.grounding.gate import Gate
from paperfund.stores.record import Record

POSTS, ALERTS = "APPRISE_POSTS", "APPRISE_ALERTS"
MAX_POST_LENGTH = 280
_STANDING = "The fund's NAV is {FUND.nav}, and its return since inception is {FUND.return_since_inception}."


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
    mandate = run.terms.mandate
    gate = Gate(record.steps.require(run.run_id, OBSERVE).facts, currency=mandate.currency, benchmark=mandate.benchmark)
    standing = gate.check(_STANDING)
    drafts = [(decision.author, decision.summary), (RULES, Passage(standing.text if standing.supported else ""))]
    _post_once(record, channel, f"day {run.day}", f"{mandate.name}, {run.day}", drafts, url)


def post_letter(record: Record, channel: Channel, url: str | None) -> None:
    letter = record.letters.latest()
    if letter and (run := record.runs.get(letter.day.isoformat())) and run.mode == "live":
        heading = f"{run.terms.mandate.name}, week to {letter.day}"
        drafts = [(letter.author, paragraph) for paragraph in letter.paragraphs[:1]]
        _post_once(record, channel, f"letter {letter.day}", heading, drafts, url)


def alert(run: Run, channel: Channel, resume: str) -> None:
    channel.send(f"{run.terms.mandate.name}: the run of {run.day} failed. {run.error}\nFinish it with: {resume}")


def _post_once(
    record: Record, channel: Channel, key: str, heading: str, drafts: Iterable[tuple[str, Passage]], url: str | None
) -> None:
    """Sends the first draft that fits whole, since cutting a checked text could change what it claims."""
    for author, passage in drafts:
        writer = "rules" if author == RULES else "the owner's code" if is_own_author(author) else "a model"
        text = f"{heading}: {passage.text}\nA paper fund, not advice. Written by {writer}." + (f" {url}" if url else "")
        if passage.text and len(text) <= MAX_POST_LENGTH:
            if record.posts.claim(key, text):
                channel.send(text)
            return
