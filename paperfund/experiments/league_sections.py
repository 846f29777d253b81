"""A league's table in words, which the terminal and the page both show."""

from collections.abc import Iterator

from paperfund.experiments.league import LeagueTable, MemberRecord, Standing
from paperfund.experiments.report_sections import RESULT_HEADINGS, Section, result_cells
from paperfund.fund.decisions.meeting import RULES, byline, is_custom_author, is_model
from paperfund.fund.mandate import FORECAST_DAYS
from paperfund.scoring.calibration import COIN_BRIER_SCORE
from paperfund.scoring.ranking import BENCHMARK, PLACES, Gap


def notices(table: LeagueTable) -> Iterator[str]:
    """What a reader must know of a member to read its row. None quotes an error, which can name a path."""
    days, latest = table.ranking.days, table.last
    starts = {
        min(record.track.navs) for record in table.records.values() if record.track.navs and not record.member.has_left
    }
    for standing in table.standings:
        record, name = table.records[standing.name], standing.name
        if not record.is_readable:
            yield f"The record of {name} cannot be read, so it is not ranked."
        elif not (record.track.navs and record.last and latest):
            yield f"{name} has not started."
        elif (end := max(record.track.navs)) < latest.day:
            result = "the table ends there" if name in table.ranking.results else "it is not ranked"
            yield f"{name} has no close after {end}, so {result}."
        elif record.last.status != "completed":
            yield f"{name} did not finish its run of {record.last.day}, so it holds what it had."
        elif record.is_halted:
            yield f"{name} is halted."
        if days and len(starts) > 1 and min(record.track.navs, default=None) == days[0]:
            yield f"{name} joined on {days[0]}, in cash, so the table starts there. The others were already invested."
    for record in table.left:
        yield f"{record.member.name} has left the league{_parting(record)}. It still counts among the comparisons."


def standings_section(table: LeagueTable) -> Section:
    rows = [
        (
            row.name,
            *result_cells(
                row.total_return, row.max_drawdown, row.brier_score, row.blocked_claims, row.cost, row.return_after_cost
            ),
            PLACES[row.verdict],
        )
        for row in table.standings
    ]
    if (benchmark := table.ranking.benchmark) and table.last:
        cells = result_cells(benchmark.total_return, benchmark.max_drawdown, None, None, None, None)
        rows.append((table.last.terms.mandate.benchmark, *cells, "Benchmark"))
    return Section("The table", ("Member", *RESULT_HEADINGS, "Verdict"), rows, [calibration_note(table)])


def calibration_note(table: LeagueTable) -> str:
    if not table.common_forecasts:
        return f"Forecast error waits for a forecast that every member made. Each takes {FORECAST_DAYS} trading days."
    return (
        f"Forecast error is the Brier score, on the {table.common_forecasts:,} forecasts that every member made of "
        "whether a stock would beat the benchmark. Lower is better, and a coin scores 0.25."
    ) + " None did better than that." * all((row.brier_score or 1) >= COIN_BRIER_SCORE for row in table.standings)


def leaders_gaps(table: LeagueTable) -> list[Gap]:
    """Of the gaps that have lasted long enough to be judged, the leader's and any that are more than luck."""
    leader = next(iter(table.ranking.results), None)
    judged = (gap for gap in table.ranking.gaps if gap.difference.low is not None)
    gaps = [gap for gap in judged if leader in (gap.ahead, gap.behind) or gap.difference.is_clear]
    return sorted(gaps, key=lambda gap: (BENCHMARK in (gap.ahead, gap.behind), gap.difference.estimate))


def method_note(table: LeagueTable) -> str:
    return (
        f"Each pair is compared over all the days that the two share. The ranges are widened for all "
        f"{table.ranking.comparisons} possible pairs, so that they hold together 95% of the time. "
        "A winner must be clearly ahead of every other member."
    )


def decided_by(standing: Standing) -> str:
    return " and ".join(map(byline, standing.decided_by or [standing.model])) or "not known"


def who_decides(table: LeagueTable) -> str:
    authors = [standing.decided_by[-1] if standing.decided_by else standing.model for standing in table.standings]
    models, rules = sum(map(is_model, authors)), authors.count(RULES)
    counts = {
        "a language model" if models == 1 else "language models": models,
        "the owner's own code": sum(map(is_custom_author, authors)),
        "fixed rules that buy rising stocks": rules,
    }
    parts = [f"{count} {'is' if count == 1 else 'are'} run by {who}" for who, count in counts.items() if count]
    return f"Of these, {' and '.join(parts)}."


def _parting(record: MemberRecord) -> str:
    navs = record.track.navs
    return f", after a return of {navs[max(navs)] / navs[min(navs)] - 1:+.1%} to {max(navs)}" if navs else ""
