"""What every page of a fund's site may show, whatever its subject."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from paperfund.fund.decisions.meeting import RULES
from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import Company
from paperfund.fund.runs import Run
from paperfund.scoring.scorecard import Scorecard
from paperfund.scoring.training_cutoff import caveats
from paperfund.settings.sections import PublishSection
from paperfund.site import formats
from paperfund.site.rendering import render, template_environment


@dataclass(frozen=True)
class Ribbon:
    backtest: bool
    live: bool
    simulated_days: int  # before it went live
    rules_only: bool
    decided_by: tuple[str, ...]
    caveats: list[str]


def ribbon(card: Scorecard, last: Run) -> Ribbon:
    live = last.mode == "live"
    rules_only = card.decided_by == (RULES,) and not card.model_bill and not card.hindsight
    warnings = caveats(card.hindsight, card.blind)
    return Ribbon(card.backtest, live, card.simulated_days * live, rules_only, card.decided_by, warnings)


@dataclass(frozen=True)
class Frame:
    """A change to it remakes every past page, so it holds nothing that changes from day to day."""

    mandate: Mandate
    ribbon: Ribbon
    companies: dict[str, Company]  # those that have a page
    publish: PublishSection
    league: str  # the name of the one whose site is two folders up

    def page(self, path: str, template: str, **values: Any) -> tuple[str, str]:
        return render(path, template, self._values | values)

    def macros(self, template: str, root: str) -> Any:
        """For writing a piece of a page that is `root` away from the site's top."""
        return template_environment().get_template(template).make_module(self._values | {"root": root})

    @cached_property
    def _values(self) -> dict[str, Any]:
        return {
            "mandate": self.mandate,
            "ribbon": self.ribbon,
            "companies": self.companies,
            "publish": self.publish,
            "league": self.league,
            "site_name": self.mandate.name,
            "money": partial(formats.money, currency=self.mandate.currency),
        }
