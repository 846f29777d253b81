"""The one table of metrics: what each means, how it is worked out, and how it is shown."""

from dataclasses import dataclass
from typing import Literal

Unit = Literal["ratio", "money", "shares", "number", "text"]
Display = Literal[
    "percent", "change", "price", "amount", "scaled", "count", "decimal", "score", "figure", "rate", "quote", "words",
    "multiple", "days",
]  # fmt: skip

_UNITS: dict[Display, Unit] = {
    "percent": "ratio",
    "change": "ratio",
    "rate": "ratio",
    "price": "money",
    "amount": "money",
    "scaled": "money",
    "count": "shares",
    "decimal": "number",
    "score": "number",
    "multiple": "number",
    "days": "shares",
    "figure": "number",
    "quote": "text",
    "words": "text",  # written by our own code, so set without quotation marks
}
RETURN_DAYS = (1, 5, 20, 60, 252)
EXCESS_RETURN_DAYS = (20, 60)
AVERAGE_DAYS = (50, 200)


@dataclass(frozen=True, slots=True)
class Metric:
    name: str
    label: str
    display: Display
    formula: str
    words: tuple[str, ...] = ()  # besides the label; the built-in metrics have theirs in vocabulary.toml

    @property
    def unit(self) -> Unit:
        return _UNITS[self.display]


_PRICES = (
    Metric("close", "close", "price", "the day's last price, as traded"),
    Metric("volume", "volume", "count", "shares traded on the day"),
    *(
        Metric(
            f"return_{n}d", f"{n}-day return", "change", f"total return over the last {n} trading day{'s' * (n > 1)}"
        )
        for n in RETURN_DAYS
    ),
    *(
        Metric(f"excess_return_{n}d", f"{n}-day excess return", "change", f"return_{n}d less the benchmark's")
        for n in EXCESS_RETURN_DAYS
    ),
    Metric("volatility_20d", "20-day volatility", "percent", "sample deviation of 20 daily returns, annualised"),
    Metric("rsi_14", "14-day RSI", "decimal", "Wilder's relative strength index of adjusted closes"),
    *(Metric(f"sma_{n}", f"{n}-day average", "price", f"mean of {n} adjusted closes") for n in AVERAGE_DAYS),
    *(
        Metric(f"vs_sma_{n}", f"distance from the {n}-day average", "change", f"close / sma_{n} - 1")
        for n in AVERAGE_DAYS
    ),
    Metric("high_52w", "52-week high", "price", "highest of 252 adjusted closes"),
    Metric("low_52w", "52-week low", "price", "lowest of 252 adjusted closes"),
    Metric("drawdown", "drawdown", "change", "close / high_52w - 1; for the fund, NAV against its high"),
    Metric("beta", "beta", "multiple", "the slope of 252 daily returns on the benchmark's", ("beta",)),
)
_CONTEXT = (
    Metric("book_correlation", "correlation with the book", "multiple", "of 60 daily returns, at today's weights"),
    Metric("book_volatility", "volatility at today's weights", "percent", "of 60 daily returns, annualised"),
    Metric("breadth", "breadth", "percent", "the share of the universe that is above its 200-day average"),
)
_BOOK = (
    Metric("shares_held", "shares held", "count", "shares in the book after the day's fills"),
    Metric("market_value", "market value", "amount", "shares_held x close"),
    Metric("weight", "weight", "percent", "market value / NAV"),
    Metric("avg_cost", "average cost", "price", "cost, with purchase fees, per share held"),
    Metric("unrealized_pnl", "unrealised profit or loss", "amount", "market value less cost"),
    Metric("vs_cost", "distance from cost", "change", "close / avg_cost - 1"),
    Metric("bought_shares", "shares bought", "count", "shares bought on the day; in a letter, over its week"),
    Metric("sold_shares", "shares sold", "count", "shares sold on the day; in a letter, over its week"),
    Metric("fill_price", "fill price", "price", "the price of the day's fill, with slippage"),
    Metric("nav", "NAV", "amount", "cash plus the market value of every holding"),
    Metric("cash", "cash", "amount", "cash after the day's fills and dividends"),
    Metric("cash_weight", "cash weight", "percent", "cash / NAV"),
    Metric("return_since_inception", "return since inception", "change", "NAV / capital - 1"),
)
_LIMITS = (
    Metric("max_position", "position limit", "percent", "the most of NAV that one stock may be bought up to"),
    Metric("max_sector", "sector limit", "percent", "the most of NAV that one sector may be bought up to"),
    Metric("max_turnover", "turnover limit", "percent", "the most of NAV that one decision may trade"),
    Metric("min_cash", "cash floor", "percent", "the share of NAV that purchases must leave in cash"),
    Metric("stop_loss", "stop-loss", "percent", "the fall from average cost at which a holding is sold"),
    Metric("take_profit", "take-profit", "percent", "the rise from average cost at which a holding is sold"),
)
_FILINGS = (
    Metric("revenue", "quarterly revenue", "scaled", "revenue of the latest reported quarter"),
    Metric("revenue_ttm", "twelve-month revenue", "scaled", "revenue of the last four reported quarters"),
    Metric("net_income", "quarterly net income", "scaled", "net income of the latest reported quarter"),
    Metric("eps_ttm", "earnings per share", "price", "diluted, over four quarters, restated for later splits"),
    Metric("pe_ratio", "P/E", "decimal", "close / eps_ttm; absent when earnings are not positive"),
    Metric("revenue_growth", "revenue growth", "change", "the latest period's revenue against a year before"),
    Metric("earnings_growth", "earnings growth", "change", "the latest period's net income against a year before"),
    Metric("operating_margin", "operating margin", "percent", "operating income / revenue, latest period"),
    Metric("net_margin", "net margin", "percent", "net income / revenue, latest period"),
    Metric("liabilities_to_assets", "liabilities to assets", "percent", "liabilities / assets, latest report"),
)
_TRENDS = (
    Metric(
        "previous_revenue_growth", "previous quarter's revenue growth", "change", "revenue_growth a quarter earlier"
    ),
    Metric(
        "earlier_revenue_growth", "revenue growth two quarters back", "change", "revenue_growth two quarters earlier"
    ),
    Metric("last_year_net_margin", "net margin a year before", "percent", "net_margin of the period a year before"),
)
_DATES = (
    Metric("report_period", "latest reported period", "words", "the period of the growth and the margins"),
    Metric("report_age", "age of the latest report", "days", "calendar days since it was filed"),
    Metric("days_to_earnings", "wait for earnings", "days", "calendar days to the date that had been announced"),
)
_RECORD = (
    Metric("forecasts_resolved", "forecasts resolved", "count", "forecasts whose 20 days have passed", ("forecasts",)),
    Metric(
        "hit_rate", "hit rate", "percent", "the share of resolved forecasts that were on the right side of one half"
    ),
    Metric(
        "brier_score",
        "Brier score",
        "score",
        "mean squared error of resolved forecasts; a coin scores 0.25",
        ("brier",),
    ),
)
_WEEK = (
    *(
        Metric(
            f"week_{m.name}",
            f"this week's {m.label}",
            m.display,
            f"{m.name}, of the last seven days",
            (f"weekly {m.label}",),
        )
        for m in _RECORD
    ),
    Metric(
        "missed_forecast", "missed forecast", "percent", "the probability given, for one of the week's worst misses"
    ),
    Metric("missed_excess", "result of the missed forecast", "change", "that stock's return less the benchmark's"),
)
_LETTER = (
    Metric("return_since_fund_began", "return since the fund began", "change", "from the fund's first possible fill"),
    Metric("gain_this_week", "gain this week", "amount", "realised or not, with dividends and after costs"),
    Metric("trade_reason", "reason for the trade", "quote", "the manager's view on the day of the order, as audited"),
    Metric("exit_rule", "rule behind the sale", "words", "the limit that made the order, with no decision"),
)
_MEMORY = Metric("memory", "memory", "quote", "something recalled, with the day on which it became known")
_QUOTES = (
    Metric("headline", "headline", "quote", "a recent headline, as published"),
    Metric("news_summary", "summary of a headline", "quote", "as published"),
    Metric("passage", "passage of a filing", "quote", "as filed"),
)

METRICS = {
    m.name: m for m in (*_PRICES, *_BOOK, *_LIMITS, *_FILINGS, *_TRENDS, *_QUOTES, *_RECORD, *_WEEK, *_LETTER, _MEMORY)
}
METRICS |= {metric.name: metric for metric in (*_CONTEXT, *_DATES)}
RECORD_METRICS = tuple(metric.name for metric in (*_RECORD, *_WEEK))
LIMIT_METRICS = tuple(metric.name for metric in _LIMITS)
FILING_METRICS = tuple(metric.name for metric in (*_FILINGS, *_TRENDS))
DATE_METRICS = tuple(metric.name for metric in _DATES)
# An owner may have better figures for these, so a signal of the same name takes their place.
REPLACEABLE_METRICS = frozenset({"beta", "report_age", "days_to_earnings", *(m.name for m in (*_CONTEXT, *_TRENDS))})
# Those that are worked out for a holding at every close, whether or not the desk meets.
DAILY_METRICS = frozenset({*(metric.name for metric in (*_PRICES, *_FILINGS, *_TRENDS)), "vs_cost"})


def metric_for(name: str, unit: Unit) -> Metric:
    """For a fact whose metric is in no table."""
    displays: dict[Unit, Display] = {"ratio": "percent", "money": "amount", "shares": "count", "number": "decimal"}
    return Metric(name, name.replace("_", " "), displays.get(unit, "quote"), "as given")
