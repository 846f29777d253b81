"""Sets up a research report, on a fund's data and models or with no fund. Only its spend is stored."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from paperfund.desk.fact_sheet import fact_sheet
from paperfund.desk.research import EDITOR, RESEARCH_SCHEMA, RESEARCHER, USUAL_CALLS, CountedCalls, ResearchDesk
from paperfund.fund.decisions.meeting import AUDIT, RULES
from paperfund.fund.decisions.report import Report
from paperfund.fund.errors import BadInput
from paperfund.fund.runs import Run
from paperfund.gateway.gateway import Gateway, open_tracer
from paperfund.gateway.models import Model
from paperfund.graph.data.dossier import Dossier
from paperfund.graph.data.filing_library import FilingLibrary
from paperfund.graph.data.market_view import MarketView
from paperfund.graph.nodes.recall import Recaller
from paperfund.graph.run_setup import RunSetup
from paperfund.memory.index import MemoryIndex
from paperfund.settings.league import SETTINGS_FILE
from paperfund.settings.loader import load_settings
from paperfund.settings.sections import ModelsSection
from paperfund.stores.fund.calls import Calls
from paperfund.stores.fund.record import read_record, scratch_record, write_record

_SEATS = {RESEARCHER: "analyst", "bull": "debate", "bear": "debate", EDITOR: "manager"}
_TYPICAL_REPLY_TOKENS = 2000
_LOOK_UPS_ADD = " ".join(["Revenue was higher than a year ago."] * 400)  # about as long as what look-ups find


@dataclass
class Research:
    dossier: Dossier
    gateway: Gateway | None  # None for a fact sheet
    calls: Calls
    scope: str

    def estimate_micros(self) -> int:
        if not (gateway := self.gateway):
            return 0
        prompt = ResearchDesk(self.dossier, gateway, self.scope).prompt(_LOOK_UPS_ADD)
        return sum(gateway.estimate(role, prompt, RESEARCH_SCHEMA, _TYPICAL_REPLY_TOKENS) for role in USUAL_CALLS)

    def write(self, on_call: Callable[[str], None]) -> Report:
        if not self.gateway:
            self.dossier.look_up("peers", "")
            return fact_sheet(self.dossier.briefing)
        return ResearchDesk(self.dossier, CountedCalls(self.gateway, on_call), self.scope).write()

    def spent_micros(self) -> int:
        return self.calls.spend(self.scope, this_month=False).scope_micros


@contextmanager
def open_research(
    ticker: str, fund: Path | None, day: date | None, model: str | None, budget: Decimal
) -> Iterator[Research]:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        if not fund:
            toml = f'[fund]\nuniverse = [{json.dumps(ticker)}]\n[models]\ndefault = "{RULES}"\n'
            (scratch / SETTINGS_FILE).write_text(toml, encoding="utf-8")
        settings = load_settings(fund or scratch)
        setup, models = RunSetup(settings, day), settings.file.models
        day, routes = _trading_day(setup, day), _routes(models, model)
        setup.source.check([ticker, settings.terms.mandate.benchmark], day)

        # Spend is a write, so with a model the fund is locked, as it is in a run.
        record = stack.enter_context((write_record if routes else read_record)(settings.folder, setup.clock))
        calls, gateway = Calls(record.database, setup.clock, store_text=False), None
        if routes:
            capped = replace(setup.budget, per_scope_micros=int(budget * 1_000_000), scope_setting="--budget")
            tracer = stack.enter_context(closing(open_tracer(setup.secrets)))
            gateway = stack.enter_context(
                closing(Gateway(routes, models.policy(), capped, calls, setup.secrets, tracer))
            )
            gateway.check()

        def index_for(name: str) -> MemoryIndex:
            return MemoryIndex(scratch / name.encode().hex(), settings.file.memory.embedder, "research")

        memory = stack.enter_context(closing(index_for("memory")))
        is_latest = day == setup.latest_day()
        recaller = Recaller(record, memory, settings.home / settings.file.memory.notes, 1, of_the_past=not is_latest)
        run = Run(
            day,
            "simulated",
            "decide",
            setup.clock() if is_latest else setup.calendar.close_of(day),
            settings.terms.on(day),
        )
        view = MarketView(stack.enter_context(scratch_record()).inputs, setup.calendar, day, run.cutoff)
        library = FilingLibrary(setup.source, record.memories.passages, index_for)
        dossier = Dossier(
            ticker, run, view, setup.intake, library, recaller.search if settings.file.desk.memory else None
        )
        # The scope is published with the fund's costs, so it does not name the stock.
        yield Research(dossier, gateway, calls, f"research {setup.clock():%Y-%m-%dT%H:%M:%S.%fZ}")


def _trading_day(setup: RunSetup, day: date | None) -> date:
    latest = setup.latest_day()
    if day and day > latest:
        raise BadInput(f"--date {day} has not closed yet. The latest closed day is {latest}.")
    if day:
        return day if setup.calendar.is_trading_day(day) else setup.calendar.previous_day(day)
    if setup.settings.file.data.source != "files":
        return latest
    bars = setup.source.bars({setup.settings.terms.mandate.benchmark: date.min}, latest)
    return bars[-1].day if bars else latest


def _routes(models: ModelsSection, name: str | None) -> dict[str, list[Model]]:
    """Empty for a fact sheet. A seat that the fund gives to rules takes another's model."""
    for group in dict.fromkeys(_SEATS.values()) if name else ():
        models = models.for_role(group, name or RULES)
    routes = {seat: models.route(group) for seat, group in _SEATS.items()}
    if not (any_route := next(filter(None, routes.values()), None)):
        return {}
    return {seat: route or any_route for seat, route in routes.items()} | {AUDIT: models.route(AUDIT)}
