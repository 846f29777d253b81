"""Warnings about a fund's recent runs: gaps, failures, missing prices, blocked trades and failed audits."""

from collections import Counter
from collections.abc import Container
from datetime import timedelta
from itertools import takewhile

from paperfund.fund.accounting.doubts import doubt_warning
from paperfund.fund.runs import AUDITED, DECIDE, FETCH, Run
from paperfund.stores.fund.journal import read_status
from paperfund.stores.fund.record import Record, utc_now

_RECENT_RUNS = 10
_REPEATED = 3
_LONGEST_GAP = timedelta(days=5)  # longer than a long weekend


def warnings(record: Record) -> list[str]:
    runs = [run for run in record.runs.recent(_RECENT_RUNS) if run.status != "running"]
    found, status = [], read_status(record)
    if record.flag("halted"):
        found.append("The fund is halted: its book is settled and protected, but nothing is decided until `unhalt`.")

    if runs and runs[0].mode == "live" and utc_now().date() - runs[0].day > _LONGEST_GAP:
        found.append(f"Nothing has run since {runs[0].day}, so no stop can fire. Check the schedule, and try `doctor`.")

    if runs and runs[0].agenda != "closed":
        found += _price_warnings(record, runs, status.book.positions if status else ())
    if status and status.doubts:
        found.append(doubt_warning(status.doubts, status.run.terms.mandate.currency))

    attempted = [run for run in runs if run.status != "missed"]
    failed = [run for run in attempted if run.status == "failed"]
    streak = len(list(takewhile(lambda run: run.status == "failed", attempted)))
    if streak > 1:
        found.append(f"The last {streak} runs failed. The latest cause: {failed[0].error}")
    elif len(failed) >= _REPEATED:
        found.append(f"{len(failed)} of the last {len(attempted)} runs failed. The latest cause: {failed[0].error}")

    decisions = [decision for run in runs if (decision := record.steps.get(run.run_id, DECIDE))]
    blocked = [decision for decision in decisions if decision.rejected]
    if len(blocked) >= _REPEATED or (len(blocked) > 1 and len(blocked) == len(decisions)):
        reason = Counter(rejection.reason for d in blocked for rejection in d.rejected).most_common(1)[0][0]
        found.append(
            f"{len(blocked)} of the last {len(decisions)} decisions had trades blocked, most often because {reason}. "
            "A more capable model, or a plainer prompt, may do better."
        )
    audits = [audit.tests[-1] for run in runs if (audit := record.steps.get(run.run_id, AUDITED))]
    if audits and not audits[0].passed:
        found.append(
            f"The auditor, {audits[0].model}, missed a planted false text, so views were withheld as unaudited. "
            "Set audit under [models] to a more capable model."
        )
    return found


def _price_warnings(record: Record, runs: list[Run], held: Container[str]) -> list[str]:
    fetches = [fetched for run in runs[:_REPEATED] if (fetched := record.steps.get(run.run_id, FETCH))]
    if not fetches:
        return []
    missing, flags = fetches[0].missing, fetches[0].flags
    advice = {flag.ticker: f"{flag.problem}. {flag.cure}" for flag in flags if flag.cure}
    found = [f"{ticker} is set aside: {advice[ticker]}" for ticker in missing if ticker in advice]
    found += [f"{each.ticker}: {each.problem}" for each in fetches[0].doubts if each.ticker not in missing]
    lasting = set(missing).intersection(*(f.missing for f in fetches)) if len(fetches) == _REPEATED else set()
    if gone := [ticker for ticker in missing if ticker not in advice and (ticker in held or ticker in lasting)]:
        causes = "".join(f" {flag.ticker}: {flag.problem.rstrip('.')}." for flag in flags if flag.ticker in gone)
        found.append(
            f"No price for {', '.join(gone)}.{causes} If one was delisted, taken over or renamed, "
            "declare that under [[events]] in fund.toml."
        )
    return found
