"""`paperfund schedule`."""

import sys

from paperfund.cli.options import HERE, FundOrLeague
from paperfund.cli.output.terminal import complain, note


def schedule(fund: FundOrLeague = HERE) -> None:
    """Run the cycle now and after each close, until stopped. A failed run is tried again."""
    from paperfund.ops.schedule_times import RETRY_WAITS
    from paperfund.ops.scheduler import Scheduler

    scheduler = Scheduler(fund, [sys.executable, "-m", "paperfund", "run", "--fund", str(fund.resolve())])
    note("Catching up now, then running after each close. Stop with Ctrl-C.")
    for status, start in scheduler.cycles():
        when = f"{start.at.astimezone():%a %Y-%m-%d %H:%M %Z}"
        if start.retry:
            complain(f"The run failed. Retry {start.retry} of {len(RETRY_WAITS)}: {when}.")
        elif status:
            complain(f"The run failed, and will not be tried again. Next run: {when}.")
        else:
            note(f"Next run: {when}.")
    note("Stopped.")
