"""The charts and tables of the front page and the method page."""

from collections import Counter
from collections.abc import Mapping

from paperfund.fund.accounting.book import Book
from paperfund.fund.decisions.meeting import AUDIT
from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import Company
from paperfund.fund.runs import note_step, speaking_order
from paperfund.scoring.scorecard import Scorecard
from paperfund.site.charts import Chart, Line, time_chart
from paperfund.site.formats import change


def charts(card: Scorecard) -> dict[str, Chart]:
    """Empty until there are two days to plot."""
    series = card.series
    if len(series.dates) < 2:
        return {}
    fund, benchmark = returns(card).items()
    lines = [Line(fund[0], "fund", fund[1]), Line(benchmark[0], "benchmark", benchmark[1])]
    band = Line("Random funds", "", _gains(card, series.random_low)), Line("", "", _gains(card, series.random_high))
    drawdown = Line("The fund", "loss", series.drawdown)
    surface = Line("", "", [0.0] * len(series.dates))
    return {
        "nav": time_chart("Return since the start", series.dates, lines, change, area=band),
        "drawdown": time_chart(
            "How far the fund was below its high", series.dates, [drawdown], change, area=(surface, drawdown)
        ),
    }


def returns(card: Scorecard) -> dict[str, list[float]]:
    """The fund's and the benchmark's, since the start, by name."""
    return {"The fund": _gains(card, card.series.nav), card.benchmark_ticker: _gains(card, card.series.benchmark)}


def _gains(card: Scorecard, values: tuple[float, ...]) -> list[float]:
    return [value / float(card.capital) - 1 for value in values]


def sector_weights(book: Book, companies: Mapping[str, Company]) -> list[tuple[str, float]]:
    cents = Counter[str]()
    for ticker, held in book.positions.items():
        cents[companies[ticker].sector] += held.value
    return [(name, value / book.nav) for name, value in (*cents.most_common(), ("Cash", book.cash))]


def stages(mandate: Mandate) -> list[list[str]]:
    """The graph's nodes, grouped by depth. Those in one group run in parallel.

    They are listed here because the graph takes a second to import. A test holds the two together.
    """
    # In an older record, a custom analyst may have the same name as the auditor.
    analysts = tuple(f"{name}_analyst" if name == AUDIT else name for name in mandate.own_analysts)
    order = speaking_order(mandate.debate_rounds, analysts)
    first, *debate = ([note_step(*turn).name for turn in turns] for turns in order)
    before, after = ("fetch", "settle", "protect", "observe"), ("manager", "audit", "limit", "execute", "finalize")
    return [*([name] for name in before), ["recall", *first], *debate, *([name] for name in (*after, "publish"))]
