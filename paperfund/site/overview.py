"""The charts and tables of the front page and the method page."""

from collections import Counter
from collections.abc import Mapping

from paperfund.fund.accounting.book import Book
from paperfund.fund.decisions.meeting import AUDIT
from paperfund.fund.mandate import Mandate
from paperfund.graph.cycle import cycle
from paperfund.scoring.scorecard import Scorecard
from paperfund.site.charts import Chart, Line, time_chart
from paperfund.site.stocks import StockPage


def charts(card: Scorecard) -> dict[str, Chart]:
    """Empty until there are two days to plot."""
    series, capital = card.series, float(card.capital)
    if len(series.dates) < 2:
        return {}

    def gain(name: str, style: str, values: tuple[float, ...]) -> Line:
        return Line(name, style, [value / capital - 1 for value in values])

    lines = [gain("The fund", "fund", series.nav), gain(card.benchmark_ticker, "benchmark", series.benchmark)]
    band = gain("Nine in ten random funds", "", series.random_low), gain("", "", series.random_high)
    drawdown = Line("Below its high", "loss", series.drawdown)
    surface = Line("", "", [0.0] * len(series.dates))
    return {
        "nav": time_chart(
            "The fund's return against its benchmark and random funds", series.dates, lines, change, area=band
        ),
        "drawdown": time_chart(
            "How far the fund was below its high", series.dates, [drawdown], change, area=(surface, drawdown)
        ),
    }


def change(ratio: float | None) -> str:
    if ratio is None:
        return "\N{EN DASH}"
    shown = f"{abs(ratio):.{2 if 0 < abs(ratio) < 0.00995 else 1}%}"
    return ("\N{MINUS SIGN}" if ratio < -5e-5 else "+" if ratio > 5e-5 else "") + shown


def sector_weights(book: Book, stocks: Mapping[str, StockPage]) -> list[tuple[str, float]]:
    cents = Counter[str]()
    for ticker, held in book.positions.items():
        cents[stocks[ticker].company.sector] += held.value
    return [(name, value / book.nav) for name, value in (*cents.most_common(), ("Cash", book.cash))]


def stages(mandate: Mandate) -> list[list[str]]:
    """The graph's nodes, grouped by depth. Those in one group run in parallel."""
    # In an older record, a custom analyst may have the same name as the auditor.
    analysts = tuple(f"{name}_analyst" if name == AUDIT else name for name in mandate.own_analysts)
    graph = cycle(mandate.debate_rounds, analysts).get_graph()
    depth = dict.fromkeys(graph.nodes, 0)
    for _ in graph.nodes:
        for edge in graph.edges:
            depth[edge.target] = max(depth[edge.target], depth[edge.source] + 1)
    named = [name for name in graph.nodes if not name.startswith("__")]
    return [[name for name in named if depth[name] == level] for level in sorted({depth[name] for name in named})]
