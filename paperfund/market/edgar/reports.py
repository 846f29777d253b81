"""Reports as first filed, from a company's facts, which repeat and restate each period in later reports."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from paperfund.fund.market_data import Filing

# Each figure's unit, and the concepts under which companies file it, the most fitting first.
_FIGURES = {
    "revenue": (
        "USD",
        "Revenues",
        "RevenuesNetOfInterestExpense",
        "RegulatedAndUnregulatedOperatingRevenue",
        "RevenueFromContractWithCustomerExcludingAssessedTax",
        "RevenueFromContractWithCustomerIncludingAssessedTax",
        "SalesRevenueNet",
    ),
    "operating_income": ("USD", "OperatingIncomeLoss"),
    "net_income": ("USD", "NetIncomeLoss", "NetIncomeLossAvailableToCommonStockholdersBasic", "ProfitLoss"),
    "eps_diluted": ("USD/shares", "EarningsPerShareDiluted", "EarningsPerShareBasicAndDiluted"),
    "shares_diluted": ("shares", "WeightedAverageNumberOfDilutedSharesOutstanding"),
    "assets": ("USD", "Assets"),
    "liabilities": ("USD", "Liabilities"),
    "equity": ("USD", "StockholdersEquity", "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest"),
    "operating_cash_flow": ("USD", "NetCashProvidedByUsedInOperatingActivities"),
}
# Not the forms of foreign companies, whose figures are per home share and not per share listed in the US.
_FORMS = ("10-K", "10-Q", "10-K/A", "10-Q/A")
_QUARTER_DAYS = range(77, 126)  # some retailers' quarters are 12, 16 or 17 weeks
_YEAR_DAYS = range(350, 380)
_YEAR_TO_DATE_DAYS = range(160, 300)
_FLOWS = ("revenue", "operating_income", "net_income", "eps_diluted")
_SAME_SHARES = Decimal("1.15")
_DAY = timedelta(days=1)


class _Period(NamedTuple):
    """A period in one report. Sorts in the order filed."""

    filed: str
    accession: str
    form: str
    end: str
    start: str  # empty for a balance, which is of one day


def first_filed(ticker: str, company_facts: dict[str, Any]) -> list[Filing]:
    """In the order filed. All of a period's figures come from the first report that gave its revenue or income."""
    figures: dict[_Period, dict[str, Decimal]] = defaultdict(dict)
    for period, name, value in _facts(company_facts["facts"].get("us-gaap", {})):
        figures[period].setdefault(name, value)
    filings: dict[tuple[str, str], Filing] = {}
    for period in sorted(figures):
        if figures[period].keys() & {"revenue", "net_income"} and (timeframe := _timeframe(period)):
            filed, start, end = map(date.fromisoformat, (period.filed, period.start, period.end))
            reported = figures.get(period._replace(start=""), {}) | figures[period]
            filings.setdefault((period.end, timeframe), Filing(ticker, filed, start, end, timeframe, **reported))
    for period in (period for period in sorted(figures) if _days(period) in _YEAR_TO_DATE_DAYS):
        if missing := _missing_quarter(ticker, period, figures[period], filings.values()):
            filings.setdefault((str(missing.period_end), "quarterly"), missing)
    return sorted(filings.values(), key=lambda filing: (filing.filed, filing.period_end, filing.timeframe))


def _missing_quarter(
    ticker: str, period: _Period, totals: dict[str, Decimal], known: Iterable[Filing]
) -> Filing | None:
    """A year to date less its other quarters, if just one is lacking."""
    filed, start, end = map(date.fromisoformat, (period.filed, period.start, period.end))
    within = (f for f in known if f.timeframe == "quarterly" and start <= f.period_start < end and f.filed <= filed)
    quarters = sorted(within, key=lambda filing: filing.period_start)
    firsts = [start, *(quarter.period_end + _DAY for quarter in quarters)]
    lasts = [*(quarter.period_start - _DAY for quarter in quarters), end]
    gaps = [(first, last) for first, last in zip(firsts, lasts, strict=True) if last - first > 7 * _DAY]
    if len(gaps) != 1 or (gaps[0][1] - gaps[0][0]).days not in _QUARTER_DAYS:
        return None
    parts = {flow: [getattr(quarter, flow) for quarter in quarters] for flow in _FLOWS if flow in totals}
    rest = {flow: totals[flow] - sum(each) for flow, each in parts.items() if None not in each}
    reported = [
        (totals.get("net_income"), totals.get("eps_diluted")),
        *((q.net_income, q.eps_diluted) for q in quarters),
    ]
    shares = [income / each if income and each else Decimal(0) for income, each in reported]
    if not 0 < max(shares) < min(shares) * _SAME_SHARES:  # across a split, earnings per share do not add up
        rest.pop("eps_diluted", None)
    return Filing(ticker, filed, gaps[0][0], gaps[0][1], "quarterly", **rest) if rest else None


def _days(period: _Period) -> int:
    return (date.fromisoformat(period.end) - date.fromisoformat(period.start or period.end)).days


def _facts(concepts: dict[str, Any]) -> Iterator[tuple[_Period, str, Decimal]]:
    for name, (unit, *spellings) in _FIGURES.items():
        for concept in spellings:
            for fact in concepts.get(concept, {}).get("units", {}).get(unit, ()):
                # A period that ends after it was reported is the filer's mistake.
                if fact.get("form") in _FORMS and fact.get("val") is not None and fact["end"] <= fact["filed"]:
                    period = _Period(fact["filed"], fact["accn"], fact["form"], fact["end"], fact.get("start", ""))
                    yield period, name, Decimal(str(fact["val"]))


def _timeframe(period: _Period) -> Literal["quarterly", "annual"] | None:
    """None for a balance, a year to date, or the trailing twelve months that some quarterly reports give."""
    days = _days(period)
    if days in _QUARTER_DAYS:
        return "quarterly"
    return "annual" if days in _YEAR_DAYS and period.form.startswith("10-K") else None
