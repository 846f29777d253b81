"""The one write to a portfolio. The tool only prepares it."""

from dataclasses import dataclass

from paperfund.ask.tools.evidence import PORTFOLIO, Evidence, PendingWrite
from paperfund.household.portfolio.ghostfolio.portfolio import Ghostfolio
from paperfund.household.portfolio.new_activity import NewActivity


@dataclass(frozen=True)
class WriteTools:
    ghostfolio: Ghostfolio

    def record_activity(self, asked: NewActivity) -> Evidence:
        """Proposes to note in Ghostfolio a trade or payment that the user has already made. It places no order."""
        found = Evidence("the proposed entry", asked.day, self.ghostfolio.currency)
        found.change = PendingWrite(
            "record_activity", asked.model_dump_json(), f"Record in Ghostfolio: {asked.describe()}"
        )
        found.say("{}", found.words(PORTFOLIO, "waiting", "Nothing is recorded until you confirm the entry."))
        return found

    def carry_out(self, entry: str) -> str:
        activity = NewActivity.model_validate_json(entry)
        self.ghostfolio.record(activity)
        return f"Recorded in Ghostfolio: {activity.describe()}"
