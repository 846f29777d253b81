"""Prints what the models have cost."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from paperfund.cli.output.terminal import plural, print_json, say, table
from paperfund.fund.money import plain_dollars
from paperfund.stores.fund.calls import GROUPINGS, StoredAttempt, Total, is_recording, total, totals_by
from paperfund.stores.fund.record import Record

_DAYS_SHOWN = 20


def print_costs(record: Record, as_json: bool) -> None:
    attempts = record.calls.attempts()
    month, whole = record.calls.spend("", this_month=True).period_micros, total(attempts)
    groups = {grouping: totals_by(grouping, attempts) for grouping in GROUPINGS}
    if as_json:
        lists = {f"by_{by}": [{by: name} | _as_json(t) for name, t in totals.items()] for by, totals in groups.items()}
        print_json({"total": plain_dollars(whole.cost_micros), "this_month": plain_dollars(month)} | lists)
        return
    if not attempts:
        say("No model has been called, so nothing has been spent.")
        return
    if is_recording(attempts):
        say(f"Its {len(attempts):,} replies were played from a recording, whose cost was not measured.")
        return
    say(
        f"${whole.cost_micros / 1e6:,.4f} in {plural(whole.requests, 'request')}; ${month / 1e6:,.4f} this month",
        "bold",
    )
    for grouping, totals in groups.items():
        rows = [
            (
                name,
                *(f"{n:,}" for n in (t.requests, t.input_tokens, t.cached_tokens, t.output_tokens)),
                f"${t.cost_micros / 1e6:,.4f}",
            )
            for name, t in totals.items()
        ]
        say()
        table((grouping.title(), ">Requests", ">Tokens in", ">Cached", ">Tokens out", ">Cost"), rows[-_DAYS_SHOWN:])
        if len(rows) > _DAYS_SHOWN:
            say(f"  The last {_DAYS_SHOWN} of {len(rows):,}; --json has them all.", "dim")
    if remark := unbilled(attempts):
        say(f"\n{remark}", "yellow")


def unbilled(attempts: Iterable[StoredAttempt]) -> str:
    count = sum(1 for a in attempts if a.cost_micros and not a.input_tokens)
    return f"{plural(count, 'request')} ended with no bill, and stayed charged at the worst case." if count else ""


def _as_json(figures: Total) -> dict[str, Any]:
    values = asdict(figures)
    values["cost"] = plain_dollars(values.pop("cost_micros"))
    return values
