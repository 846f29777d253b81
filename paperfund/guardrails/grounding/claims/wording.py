"""How each metric is put in a sentence.

`{name}` is the subject and `{names}` its possessive. `{value}` is the figure, and `{size}` the figure without its sign.
"""

from dataclasses import dataclass

from paperfund.fund.analysis.metrics import (
    AVERAGE_DAYS,
    EXCESS_RETURN_DAYS,
    LIMIT_METRICS,
    METRICS,
    REPLACEABLE_METRICS,
    RETURN_DAYS,
    Metric,
)


@dataclass(frozen=True, slots=True)
class Wording:
    usual: str
    negative: str = ""  # where words carry the sign
    zero: str = ""
    ranks: tuple[str, str] = ("highest", "lowest")


_BEST, _STRONGEST, _LARGEST = ("best", "worst"), ("strongest", "weakest"), ("largest", "smallest")


def _return(period: str, verb: str = "returned") -> Wording:
    return Wording(
        f"{{name}} {verb} {{size}} {period}", f"{{name}} fell {{size}} {period}", f"{{name}} was flat {period}", _BEST
    )


def _distance(level: str) -> Wording:
    above, below = (f"{{name}} is {{size}} {side} {level}" for side in ("above", "below"))
    return Wording(above, below, f"{{name}} is at {level}", _STRONGEST)


def _excess(period: str) -> Wording:
    beat, trailed = (f"{{name}} {verb} the benchmark by {{size}} {period}" for verb in ("beat", "trailed"))
    return Wording(beat, trailed, f"{{name}} matched the benchmark {period}", _BEST)


def _growth(what: str) -> Wording:
    grew, fell = (f"{{names}} {what} {verb} {{size}} from a year earlier" for verb in ("grew", "fell"))
    return Wording(grew, fell, f"{{names}} {what} was unchanged from a year earlier", _STRONGEST)


_WORDINGS = {
    "close": Wording("{name} closed at {value}"),
    "volume": Wording("{name} traded {value} shares on the day"),
    "return_1d": _return("on the day", "rose"),
    **{f"return_{n}d": _return(f"over {n} days") for n in RETURN_DAYS if 1 < n < 252},
    "return_252d": _return("over the past 12 months"),
    "return_since_inception": _return("since it began"),
    "return_since_fund_began": _return("since the fund began"),
    "gain_this_week": Wording(
        "the fund made {size} on {name} this week",
        "the fund lost {size} on {name} this week",
        "the fund made nothing on {name} this week",
        _BEST,
    ),
    **{f"excess_return_{n}d": _excess(f"over {n} days") for n in EXCESS_RETURN_DAYS},
    **{f"vs_sma_{n}": _distance(f"its {n}-day average") for n in AVERAGE_DAYS},
    "drawdown": Wording(
        "{name} is {size} above its 52-week high",
        "{name} is {size} below its 52-week high",
        "{name} is at its 52-week high",
        ("smallest drawdown", "deepest drawdown"),
    ),
    "shares_held": Wording("the fund holds {value} shares of {name}", zero="the fund holds no shares of {name}"),
    "market_value": Wording("the holding in {name} is worth {value}", ranks=_LARGEST),
    "weight": Wording("{name} makes up {value} of the fund", zero="the fund holds nothing in {name}", ranks=_LARGEST),
    "avg_cost": Wording("the holding in {name} cost {value} a share"),
    "unrealized_pnl": Wording(
        "the holding in {name} has an unrealised gain of {size}",
        "the holding in {name} has an unrealised loss of {size}",
        "the holding in {name} has no unrealised gain or loss",
        _BEST,
    ),
    "vs_cost": _distance("the fund's cost"),
    "bought_shares": Wording("the fund bought {value} shares of {name}", ranks=("most", "fewest")),
    "sold_shares": Wording("the fund sold {value} shares of {name}", ranks=("most", "fewest")),
    "fill_price": Wording("the order for {name} filled at {value}"),
    "cash": Wording("{name} has {value} in cash"),
    "cash_weight": Wording("{name} is {value} in cash"),
    **{name: Wording(f"the {METRICS[name].label} is {{value}}") for name in LIMIT_METRICS},
    "net_income": Wording(
        "{name} earned {size} in its latest reported quarter", "{name} lost {size} in its latest reported quarter"
    ),
    "eps_ttm": Wording(
        "{name} earned {size} a share over four quarters", "{name} lost {size} a share over four quarters"
    ),
    "revenue_growth": _growth("revenue"),
    "earnings_growth": _growth("net income"),
    "liabilities_to_assets": Wording("{names} liabilities are {value} of its assets"),
    "forecasts_resolved": Wording("{name} has had {value} forecasts resolved"),
    "week_forecasts_resolved": Wording("{name} had {value} forecasts resolved this week"),
    "week_hit_rate": Wording("{names} hit rate this week is {value}"),
    "week_brier_score": Wording("{names} Brier score this week is {value}"),
    "missed_forecast": Wording("a forecast that missed gave {name} a {value} chance of beating the benchmark"),
    "missed_excess": _excess("after a forecast that missed"),
    "headline": Wording("a headline of {day} on {name} reads {value}"),
    "trade_reason": Wording("On {day} the manager wrote of {name}: {value}"),
    "exit_rule": Wording("the sale of {name} was made by {value}"),
    "news_summary": Wording("a news summary of {day} on {name} reads {value}"),
    "passage": Wording("{names} {source} says {value}"),
    "breadth": Wording("the share of the universe that is above its 200-day average is {value}"),
    "previous_revenue_growth": Wording("{names} revenue growth a quarter earlier was {value}"),
    "earlier_revenue_growth": Wording("{names} revenue growth two quarters earlier was {value}"),
    "last_year_net_margin": Wording("{names} net margin a year before was {value}"),
    "report_age": Wording("{name} filed its latest report {value} days ago"),
    "days_to_earnings": Wording("{name} is due to report in {value} days", zero="{name} is due to report today"),
    "memory": Wording("{name} remembers {value}"),
}


def wording_of(metric: Metric) -> Wording:
    """A metric with no template, such as a custom signal, is called by its label."""
    label = metric.label.replace("{", "{{").replace("}", "}}")
    is_a_signal = metric.name in REPLACEABLE_METRICS and metric != METRICS[metric.name]
    return (None if is_a_signal else _WORDINGS.get(metric.name)) or Wording(f"{{names}} {label} is {{value}}")
