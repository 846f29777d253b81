"""A league's table, as plain values: every member's results over the days that all share."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from decimal import Decimal
from pathlib import Path
from statistics import fmean
from typing import Any

from paperfund.fund.decisions.meeting import RULES
from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.money import from_cents, from_micros
from paperfund.fund.runs import RESOLVE, Run
from paperfund.scoring.ranking import Place, Ranking, Track, rank
from paperfund.scoring.rounding import figure
from paperfund.scoring.training_cutoff import Hindsight, hindsight
from paperfund.settings.league import SETTINGS_FILE, Member, members_of
from paperfund.settings.loader import load_settings
from paperfund.stores.fund.calls import StoredAttempt
from paperfund.stores.fund.history import deciders, results
from paperfund.stores.fund.record import read_record


@dataclass(frozen=True)
class MemberRecord:
    """What the table needs of one member's record. The defaults are those of one that has not run."""

    member: Member
    model: str  # the manager's, or "rules"
    is_readable: bool = True
    last: Run | None = None
    is_halted: bool = False
    hindsight: Hindsight | None = None
    track: Track = field(default_factory=lambda: Track({}, {}))
    live_days: frozenset[date] = frozenset()
    deciders: dict[date, str] = field(default_factory=dict)
    squared_errors: dict[tuple[date, str], float] = field(default_factory=dict)  # by the forecast's day and stock
    blocked: Sequence[tuple[date, int]] = ()
    attempts: Sequence[StoredAttempt] = ()


@dataclass(frozen=True)
class Standing:
    """A row of the table. Its figures cover the shared days, and are None for a member that has none."""

    name: str
    model: str
    verdict: Place
    cost: Decimal  # in dollars
    nav: Decimal | None = None  # at its latest close
    total_return: float | None = None
    max_drawdown: float | None = None
    return_after_cost: float | None = None  # only for a league in dollars
    brier_score: float | None = None  # on the forecasts that all share
    blocked_claims: int = 0
    decisions: int = 0
    decided_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class LeagueTable:
    name: str
    records: dict[str, MemberRecord]  # of those that have left too
    ranking: Ranking
    standings: tuple[Standing, ...]  # best first
    common_forecasts: int

    @property
    def last(self) -> Run | None:
        """The latest run of any current member."""
        runs = (self.records[standing.name].last for standing in self.standings)
        return max(filter(None, runs), key=lambda run: (run.day, run.mode == "simulated"), default=None)

    @property
    def simulated_days(self) -> int:
        """The shared days on which any member was not live."""
        ranked = [self.records[name] for name in self.ranking.results]
        return sum(any(day not in record.live_days for record in ranked) for day in self.ranking.days)

    @property
    def left(self) -> list[MemberRecord]:
        return [record for record in self.records.values() if record.member.has_left and record.last]

    def as_json(self) -> dict[str, Any]:
        rows = {standing.name: self._row(standing) for standing in self.standings}
        ranking, benchmark = self.ranking, self.ranking.benchmark
        return {
            "name": self.name,
            "first_day": ranking.days[0] if ranking.days else None,
            "last_day": ranking.days[-1] if ranking.days else None,
            "days": len(ranking.days),
            "winner": ranking.winner,
            "members": [row for name, row in rows.items() if not self.records[name].member.is_baseline],
            "rules": next((row for row in rows.values() if row["model"] == RULES), None),
            "benchmark": {
                "ticker": self.last and self.last.terms.mandate.benchmark,
                "return": benchmark and benchmark.total_return,
                "max_drawdown": benchmark and benchmark.max_drawdown,
            },
            "left": [record.member.name for record in self.left],
            "comparisons": ranking.comparisons,
            "gaps": [asdict(gap) for gap in ranking.gaps],
        }

    def _row(self, standing: Standing) -> dict[str, Any]:
        row = {"return" if key == "total_return" else key: value for key, value in asdict(standing).items()}
        record = self.records[standing.name]
        last = record.last and {"run_id": record.last.run_id, "status": record.last.status, "error": record.last.error}
        return row | {"first_day": min(record.track.navs, default=None), "last_run": last, "halted": record.is_halted}


def league_table(folder: Path) -> LeagueTable:
    if not (members := members_of(folder)):
        raise BadInput(
            f"There is no league in {folder}. Add a [league.NAME] table to {SETTINGS_FILE} for each member, "
            "or make one with `paperfund init --league M,M`."
        )
    records = {member.name: _read(member) for member in members}
    current = {name: record for name, record in records.items() if not record.member.has_left}
    left = sum(record.member.has_left and bool(record.last) for record in records.values())
    ranking = rank({name: record.track for name, record in current.items()}, left)
    forecasts = [{*record.squared_errors} for record in current.values() if record.squared_errors]
    common = set.intersection(*forecasts) if forecasts else set()
    order = dict.fromkeys([*ranking.results, *current])
    standings = tuple(_standing(current[name], ranking, common) for name in order)
    return LeagueTable(_name(folder), records, ranking, standings, len(common))


def _name(folder: Path) -> str:
    with suppress(FundError):
        return load_settings(folder, allow_model_errors=True).file.fund.name
    return "The league"


def _read(member: Member) -> MemberRecord:
    model = ""
    with suppress(FundError):  # a restored league has no settings
        route = load_settings(member.folder).file.models.route("manager")
        model = route[0].name if route else RULES
    try:
        with read_record(member.folder) as record:
            valuations, decided = record.books.valuations(), deciders(record)
            outcomes = (outcome for _, resolution in results(record, RESOLVE) for outcome in resolution.outcomes)
            return MemberRecord(
                member,
                model or next(reversed(decided.values()), ""),
                last=record.runs.last(),
                is_halted=bool(record.flag("halted")),
                hindsight=hindsight(record),
                track=Track({v.day: v.nav for v in valuations}, {v.day: float(v.benchmark) for v in valuations}),
                live_days=frozenset(record.runs.live_days()),
                deciders=decided,
                squared_errors={(o.forecast_day, o.ticker): o.squared_error for o in outcomes},
                blocked=[(date.fromisoformat(each.run_id), each.blocked) for each in record.steps.block_counts()],
                attempts=record.calls.attempts(),
            )
    except FundError:
        return MemberRecord(member, model, is_readable=False)


def _standing(record: MemberRecord, ranking: Ranking, common: Collection[tuple[date, str]]) -> Standing:
    name, navs = record.member.name, record.track.navs
    standing = Standing(
        name, record.model, ranking.place(name), from_micros(sum(a.cost_micros for a in record.attempts))
    )
    if navs:
        standing = replace(standing, nav=from_cents(int(navs[max(navs)])))
    if not (result := ranking.results.get(name)) or not record.last:
        return standing
    first, last = ranking.days[0], ranking.days[-1]
    cost = from_micros(sum(a.cost_micros for a in record.attempts if _is_within(a, first, last, min(navs))))
    authors = [author for day, author in record.deciders.items() if first <= day <= last]
    after_cost = figure((navs[last] - float(cost) * 100) / navs[first] - 1)
    return replace(
        standing,
        cost=cost,
        total_return=result.total_return,
        max_drawdown=result.max_drawdown,
        return_after_cost=after_cost if record.last.terms.mandate.currency == "USD" else None,
        brier_score=figure(fmean(map(record.squared_errors.__getitem__, common)))
        if record.squared_errors and common
        else None,
        blocked_claims=sum(count for day, count in record.blocked if first <= day <= last),
        decisions=len(authors),
        decided_by=tuple(dict.fromkeys(authors)),
    )


def _is_within(attempt: StoredAttempt, first: date, last: date, began: date) -> bool:
    """A run's spend belongs to its trading day. A letter's or a dry run's counts from when it was spent."""
    if attempt.scope[0].isdigit():
        return str(first) <= attempt.scope <= str(last)
    return began == first or attempt.started_at.date() >= first
