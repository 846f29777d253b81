"""Metrics from one company's filings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from math import nan, prod

from paperfund.fund.market_data import Bar, Filing

# Growth needs the year before, and a fourth quarter needs the three before it.
FILINGS_NEEDED = timedelta(days=3 * 366)
# A company that has not reported for this long has no current figures.
_TOO_OLD = timedelta(days=456)
# Fiscal years of 52 or 53 weeks make periods end a little early or late.
_SLACK = timedelta(days=20)
_YEAR = timedelta(days=365)
# Share counts this far apart mean a split, not buybacks.
_SPLIT_SIZED = 1.4
_FLOWS = ("revenue", "operating_income", "net_income", "eps")


@dataclass(frozen=True)
class Period:
    """NaN stands for a figure that was not reported."""

    start: date
    end: date
    revenue: float
    operating_income: float
    net_income: float
    eps: float


def filing_metrics(filings: Sequence[Filing], splits: Sequence[Bar], today: date, close: float) -> dict[str, float]:
    """`filings` are in the order filed."""
    if not filings or today - max(filing.period_end for filing in filings) > _TOO_OLD:
        return {}
    metrics = _reported(tuple(filings), tuple(splits))
    return metrics | {"pe_ratio": _ratio(close, metrics["eps_ttm"])} if "eps_ttm" in metrics else dict(metrics)


@lru_cache(maxsize=256)  # it changes four times a year, and is asked for daily
def _reported(filings: tuple[Filing, ...], splits: tuple[Bar, ...]) -> dict[str, float]:
    newest = max(filings, key=lambda filing: filing.period_end)
    years = _periods(filings, "annual", splits)
    quarters = quarters_of(filings, splits)
    quarter = _ending(quarters, newest.period_end)
    year = _ending(years, newest.period_end) or _last_four(quarters) or _rolled_forward(years, quarters)
    latest, peers = (quarter, quarters) if quarter else (years[-1], years)

    liabilities = _number(newest.liabilities)
    metrics = {
        "operating_margin": _ratio(latest.operating_income, latest.revenue),
        "net_margin": _ratio(latest.net_income, latest.revenue),
        "liabilities_to_assets": _ratio(liabilities if liabilities >= 0 else nan, _number(newest.assets)),
    }
    if quarter:
        metrics |= {"revenue": quarter.revenue, "net_income": quarter.net_income}
    if year:
        metrics |= {"revenue_ttm": year.revenue, "eps_ttm": year.eps}
    if before := _ending(peers, latest.end - _YEAR):
        metrics["revenue_growth"] = _ratio(latest.revenue, before.revenue) - 1
        metrics["earnings_growth"] = _ratio(latest.net_income, before.net_income) - 1
        metrics["last_year_net_margin"] = _ratio(before.net_income, before.revenue)
    for back, name in enumerate(("previous_revenue_growth", "earlier_revenue_growth"), start=1):
        now, then = (_ending(quarters, latest.end - back * _YEAR / 4 - years_back * _YEAR) for years_back in (0, 1))
        if quarter and now and then:
            metrics[name] = _ratio(now.revenue, then.revenue) - 1
    return metrics


def quarters_of(filings: Sequence[Filing], splits: Sequence[Bar]) -> list[Period]:
    """Oldest first, with fourth quarters worked out."""
    years, quarters = _periods(filings, "annual", splits), _periods(filings, "quarterly", splits)
    return sorted([*quarters, *_fourth_quarters(years, quarters)], key=lambda period: period.end)


def _periods(filings: Sequence[Filing], timeframe: str, splits: Sequence[Bar]) -> list[Period]:
    shares_now = _implied_shares(_period(filings[-1], splits))
    periods: dict[date, Period] = {}
    for period in (_period(filing, splits) for filing in filings if filing.timeframe == timeframe):
        # A split before the first bar is not in the data, but shows as a jump in the share count.
        drift = _ratio(_implied_shares(period), shares_now)
        unrecorded_split = drift > _SPLIT_SIZED or drift < 1 / _SPLIT_SIZED
        periods.setdefault(period.end, replace(period, eps=nan) if unrecorded_split else period)
    return sorted(periods.values(), key=lambda period: period.end)


def _period(filing: Filing, splits: Sequence[Bar]) -> Period:
    # A report already reflects the splits before the day on which it was filed.
    eps = _number(filing.eps_diluted) / prod(float(bar.split) for bar in splits if bar.day > filing.filed)
    revenue, operating, net = map(_number, (filing.revenue, filing.operating_income, filing.net_income))
    return Period(filing.period_start, filing.period_end, revenue, operating, net, eps)


def _implied_shares(period: Period) -> float:
    # Earnings of a few cents are rounded too coarsely to imply anything.
    return period.net_income / period.eps if abs(period.eps) >= 0.1 else nan


def _fourth_quarters(years: list[Period], quarters: list[Period]) -> list[Period]:
    """Companies file no fourth quarter: it is the year less the other three."""
    derived = []
    for year in years:
        within = [quarter for quarter in quarters if year.start < quarter.end <= year.end + _SLACK]
        if len(within) == 3 and not _ending(within, year.end):
            rest = {flow: getattr(year, flow) - sum(getattr(q, flow) for q in within) for flow in _FLOWS}
            derived.append(replace(year, start=within[-1].end + timedelta(days=1), **rest))
    return derived


def _last_four(quarters: list[Period]) -> Period | None:
    four = quarters[-4:]
    if len(four) < 4 or any(abs(later.start - earlier.end) > _SLACK for earlier, later in pairwise(four)):
        return None
    return Period(four[0].start, four[-1].end, *(sum(getattr(q, flow) for q in four) for flow in _FLOWS))


def _rolled_forward(years: list[Period], quarters: list[Period]) -> Period | None:
    """The last year, plus the quarters since, less the same quarters a year before. It can bridge a missing one."""
    since = [quarter for quarter in quarters if years and quarter.end > years[-1].end + _SLACK]
    before = [found for quarter in since if (found := _ending(quarters, quarter.end - _YEAR))]
    if not 0 < len(since) == len(before) < 4 or any(
        abs(b.start - a.end) > _SLACK for a, b in pairwise([years[-1], *since])
    ):
        return None
    sums = (
        sum(getattr(p, flow) for p in (years[-1], *since)) - sum(getattr(p, flow) for p in before) for flow in _FLOWS
    )
    return Period(before[-1].end + timedelta(days=1), since[-1].end, *sums)


def _ending(periods: list[Period], end: date) -> Period | None:
    return next((period for period in periods if abs(period.end - end) <= _SLACK), None)


def _number(value: Decimal | None) -> float:
    return nan if value is None else float(value)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole > 0 else nan
