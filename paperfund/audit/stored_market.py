"""The market in a fund's database, as each run in turn knew it."""

from datetime import date
from itertools import pairwise

from paperfund.audit.timestamps import calendar_for
from paperfund.fund.history import DAYS_KEPT, KnownMarket
from paperfund.fund.replay import ReplayInputs
from paperfund.fund.runs import REPLAY_INPUTS, Run
from paperfund.graph.replay_inputs import whole_inputs
from paperfund.stores.inputs import Batch
from paperfund.stores.record import Record
from paperfund.stores.runs import StoredSteps


class StoredMarket(KnownMarket):
    def __init__(self, record: Record) -> None:
        super().__init__()
        self._following = dict(pairwise(map(date.fromisoformat, record.runs.digests())))

    def move_to(self, run: Run, steps: StoredSteps, batch: Batch) -> ReplayInputs:
        """`batch` is what the run was the first to see."""
        self.prices.add([*batch.bars, *batch.corrections])
        self.sectors |= {company.ticker: company.sector for company in batch.companies}
        dates = steps.get(REPLAY_INPUTS) or self._dates(run)
        self.add(run.day, ReplayInputs(dates.next_day, dates.next_unseen_open, dates.window))
        return whole_inputs(run, steps, self, dates.next_day, dates.next_unseen_open)

    def _dates(self, run: Run) -> ReplayInputs:
        """For a run that did not store them. The fund's own days, which no calendar's update moves, come first."""
        following = self._following.get(run.day)
        if following and self.window and run.mode == "simulated":
            return ReplayInputs(following, following)
        calendar = calendar_for(run, run.day)
        next_day, unseen = calendar.next_day(run.day), calendar_for(run, run.cutoff.date()).first_open_after(run.cutoff)
        window = () if self.window else tuple(calendar.days_ending(run.day, DAYS_KEPT))
        following = following or next_day
        return ReplayInputs(following, following if unseen == next_day else unseen, window)
