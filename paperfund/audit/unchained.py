"""Works out the replay's inputs for runs that did not store them: those of the first format, and unfinished ones."""

from collections.abc import Iterator

from paperfund.audit.database import StoredMarket
from paperfund.audit.timestamps import calendar_for
from paperfund.fund.analysis.price_history import KnownMarket
from paperfund.fund.analysis.replay_inputs import ReplayInputs
from paperfund.fund.runs import SETTLE, Run
from paperfund.graph.data.market_view import MarketView
from paperfund.graph.data.replay_inputs import already_published, public_inputs, whole_inputs
from paperfund.graph.runner import load_opening
from paperfund.stores.fund.record import Record


def older_inputs(record: Record) -> Iterator[tuple[str, ReplayInputs]]:
    """By run_id, oldest first, since each run's leave out what those before have published."""
    market, published = StoredMarket(record), KnownMarket()
    for run in record.runs.all():
        if run.digest_format == 1 and SETTLE.name in record.steps.finished(run.run_id):
            steps = record.steps.of(run.run_id)
            full = market.move_to(run, steps, record.inputs.first_seen_by(run.run_id))
            inputs = public_inputs(run, steps, load_opening(record, run), full, market, published)
            published.add(run.day, inputs)
            yield run.run_id, inputs


def unsealed_inputs(record: Record, run: Run) -> ReplayInputs:
    calendar, steps = calendar_for(run, run.day), record.steps.of(run.run_id)
    market = MarketView(record.inputs, calendar, run.day, run.cutoff).known(run.day)
    next_open = calendar_for(run, run.cutoff.date()).first_open_after(run.cutoff)
    full = whole_inputs(run, steps, market, calendar.next_day(run.day), next_open)
    return public_inputs(run, steps, load_opening(record, run), full, market, already_published(record))
