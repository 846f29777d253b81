"""Alerts the owner of a live fund to problems that need action. A lasting problem is sent only once."""

from collections.abc import Mapping
from datetime import timedelta
from hashlib import sha256

from paperfund.fund.accounting.doubts import doubt_warning
from paperfund.fund.runs import FETCH, Run
from paperfund.graph.context import Context
from paperfund.graph.steps import STOPPED
from paperfund.site.posts import Channel
from paperfund.stores.fund.record import Record

Problems = Mapping[str, str]  # each problem's message, by a key that stays the same while it lasts

_MAX_LISTED = 10


def after_run(context: Context, run: Run, resume: str) -> dict[str, str]:
    record, problems = context.record, {}
    if run.status == "failed" and context.model_problem:
        problems[f"models after {record.runs.last_decision_day()}"] = (
            f"Nothing is being decided, though the book is still settled and protected. {context.model_problem}"
        )
    elif run.status == "failed":
        problems[""] = f"The run of {run.day} failed. {run.error}\nFinish it with: {resume}"
    if fetched := record.steps.get(run.run_id, FETCH):
        first_day = record.runs.first_day() or run.day
        for doubt in fetched.doubts:
            words = doubt_warning([doubt], run.terms.mandate.currency)
            problems[f"{doubt.ticker} {doubt.since}"] = f"{words} {doubt.ticker}: {doubt.problem}"
        for flag in fetched.flags:
            if flag.doubt is not None and (flag.day >= first_day or flag.ticker in fetched.missing):
                problems.setdefault(f"{flag.ticker} {flag.day}", f"{flag.ticker}: {flag.problem}. {flag.cure}")
    if warning := context.calendar.warning(run.day):
        problems[f"calendar {(run.day + timedelta(days=60)).year}"] = warning
    return problems


def before_run(record: Record) -> dict[str, str]:
    """Reports a killed run. Hold the writer's lock, so that a run marked as running cannot really be running."""
    last = record.runs.last()
    if last and last.mode == "live" and not last.digest and (last.status == "running" or last.error == STOPPED):
        return {f"killed {last.day}": f"The run of {last.day} was killed or stopped before it finished."}
    return {}


def refusal(last: Run, error: Exception) -> dict[str, str]:
    key = f"refused after {last.day} {sha256(' '.join(str(error).split()[:8]).encode()).hexdigest()[:8]}"
    return {key: f"The fund cannot run, so no stop can fire. {error}"}


def unsent(record: Record, problems: Problems) -> dict[str, str]:
    """The problems that have not been sent yet. One with an empty key is sent every time."""
    return {key: words for key, words in problems.items() if not (key and record.posts.has(f"alert {key}"))}


def send(record: Record, channel: Channel, name: str, problems: Problems) -> None:
    """Problems are recorded only after sending, so that a failed delivery is tried again."""
    lines, more = list(problems.values())[:_MAX_LISTED], len(problems) - _MAX_LISTED
    channel.send(f"{name}: " + "\n".join(lines) + (f"\nSee `paperfund status` for {more} more." if more > 0 else ""))
    for key in filter(None, problems):
        record.posts.claim(f"alert {key}", "")
