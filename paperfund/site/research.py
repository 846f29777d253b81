"""A research report as one page that needs no other file, and as Markdown."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib.resources import files
from math import isfinite
from pathlib import Path

from paperfund.fund.analysis.facts import Fact, show_value
from paperfund.fund.analysis.metrics import METRICS
from paperfund.fund.decisions.meeting import RULES, Citation, Passage, argued_passage, byline
from paperfund.fund.decisions.report import Report, Topic
from paperfund.fund.decisions.theses import in_words
from paperfund.graph.data.dossier import Dossier
from paperfund.site.charts import Chart, Line, time_chart
from paperfund.site.citations import CitedFact, safe_name, sources
from paperfund.site.formats import true_minus
from paperfund.site.rendering import template_environment

_TITLES: dict[Topic, str] = {
    "business": "The business",
    "results": "Results",
    "valuation": "Price and valuation",
    "news": "News",
    "risks": "Risks",
}
_COMPARED = ("close", "return_252d", "pe_ratio", "revenue_growth", "net_margin", "drawdown", "beta")
_MARKUP = re.compile(r"[\\`*_\[\]<>|#&~!$]|:(?=//)|(?<=www)\.|^[-+=]")

Table = tuple[list[str], list[list[Passage]]]


@dataclass
class ReportPage:
    report: Report
    dossier: Dossier

    @property
    def sections(self) -> Iterator[tuple[Topic, str, list[Passage]]]:
        return ((topic, title, [p for t, p in self.report.findings if t == topic]) for topic, title in _TITLES.items())

    @property
    def byline(self) -> str:
        if self.report.authors == (RULES,):
            return f"A fact sheet, made by {byline(RULES)}."
        tests = self.report.audit
        caught, planted = sum(test.caught for test in tests), sum(test.planted for test in tests)
        auditors = ", ".join(dict.fromkeys(test.model for test in tests))
        audit = f" Audited by {auditors}, which caught {caught} of {planted} false texts planted to test it." * bool(
            tests
        )
        return f"Written by {', '.join(self.report.authors)}.{audit}"

    @cached_property
    def wrong_if(self) -> list[Passage]:
        """Each condition, with where its figure stands."""
        conditions = []
        for claim in self.report.conclusion.wrong_if if self.report.conclusion else ():
            words, now = f"{in_words(claim)} (now ", self._figure(claim.split()[0])
            citation = Citation(len(words), len(words) + len(now.text), tuple(now.fact_ids))
            conditions.append(Passage(f"{words}{now.text})", (citation,)))
        return conditions

    @cached_property
    def tables(self) -> dict[str, Table]:
        """By topic. Each figure is a passage that cites its fact."""
        briefing, ticker = self.dossier.briefing, self.dossier.company.ticker
        quarters = [
            [
                Passage(str(each.end)),
                *(self._figure(f"{ticker}.{name}_{each.end:%Y%m%d}") for name in ("revenue", "net_income")),
            ]
            for each in reversed(self.dossier.quarters)
        ]
        names = {c.ticker: c.name for c in briefing.shortlist} | {
            briefing.mandate.benchmark: briefing.mandate.benchmark
        }
        stocks = [
            [Passage(name), *(self._figure(f"{t}.{metric}") for metric in _COMPARED)] for t, name in names.items()
        ]
        labels = [label[0].upper() + label[1:] for label in (METRICS[metric].label for metric in _COMPARED)]
        tables = {
            "results": (["Quarter to", "Revenue", "Net income"], quarters),
            "valuation": (["Stock", *labels], stocks),
        }
        return {topic: table for topic, table in tables.items() if table[1]}

    @property
    def charts(self) -> dict[str, Chart]:
        series = {
            "results": ("Revenue by quarter", "revenue", [(each.end, each.revenue) for each in self.dossier.quarters]),
            "valuation": ("Close, adjusted for splits and dividends", "close", self.dossier.closes),
        }
        charts, currency = {}, self.dossier.briefing.mandate.currency
        for topic, (name, metric, points) in series.items():
            if len(known := [point for point in points if isfinite(point[1])]) > 1:
                days, values = zip(*known, strict=True)
                show = partial(_axis_value, metric, currency)
                charts[topic] = time_chart(name, days, [Line(metric.capitalize(), "fund", values)], show)
        return charts

    @cached_property
    def sources(self) -> list[CitedFact]:
        briefing, cells = self.dossier.briefing, (c for _, rows in self.tables.values() for row in rows for c in row)
        return sources(
            [*self.report.passages, *self.wrong_if, *cells],
            briefing.facts_by_id,
            briefing.mandate.currency,
            briefing.metrics,
        )

    def _figure(self, fact_id: str) -> Passage:
        briefing = self.dossier.briefing
        if not (fact := briefing.facts_by_id.get(fact_id)):
            return Passage("\N{EN DASH}")
        shown = show_value(fact.value, briefing.metrics[fact.metric], briefing.mandate.currency)
        return Passage(shown, (Citation(0, len(shown), (fact_id,)),))


def write_report(report: Report, dossier: Dossier, folder: Path) -> list[Path]:
    report = _quoting_once(report, dossier.briefing.facts_by_id)
    page, static = ReportPage(report, dossier), files(__package__).joinpath("static")
    style, script = (static.joinpath(name).read_text(encoding="utf-8") for name in ("site.css", "site.js"))
    template = template_environment().get_template("research.html")
    texts = {
        "report.html": template.render(page=page, report=report, dossier=dossier, style=style, script=script),
        "report.md": "\n\n".join(filter(None, _markdown(page))) + "\n",
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    return [folder / name for name in texts]


def _axis_value(metric: str, currency: str, value: float) -> str:
    return true_minus(show_value(value, METRICS[metric], currency))


def _quoting_once(report: Report, facts: Mapping[str, Fact]) -> Report:
    """In the order of the page. After the first time, a passage of a filing is a link."""
    quoted: set[str] = set()

    def shortened(passage: Passage) -> Passage:
        sentences = passage.sentences()
        for claim, sentence in sentences.items():
            if (fact := facts[sentence.fact_ids[0]]).metric == "passage":
                again = f"See the {fact.source}, quoted above."
                sentences[claim] = (
                    Passage(again, (Citation(0, len(again), (fact.id,)),)) if fact.id in quoted else sentence
                )
                quoted.add(fact.id)
        view = replace(passage.part(0, len(passage.prose)), withheld=passage.withheld)
        return argued_passage(view, sentences) if sentences else passage

    ending = report.conclusion and replace(
        report.conclusion,
        passage=shortened(report.conclusion.passage),
        objection=shortened(report.conclusion.objection),
    )
    findings = tuple((topic, shortened(each)) for topic in _TITLES for own, each in report.findings if own == topic)
    bull, bear = (tuple(map(shortened, case)) for case in (report.bull, report.bear))
    return replace(report, conclusion=ending, findings=findings, bull=bull, bear=bear)


def _markdown(page: ReportPage) -> Iterator[str]:
    report, company, briefing = page.report, page.dossier.company, page.dossier.briefing
    yield f"# {_escaped(company.name)} ({_escaped(company.ticker)}), at the close of {briefing.day}"
    yield f"{_escaped(page.byline)} Not advice. The charts are in [report.html](report.html)."
    yield from (f"> {_escaped(warning)}" for warning in dict.fromkeys(page.dossier.warnings))
    if ending := report.conclusion:
        yield from ("## Conclusion", _argument(ending.passage))
        if ending.probability is not None:
            yield f"**Chance of beating {_escaped(briefing.mandate.benchmark)} over a year:** {ending.probability:.0%}"
        elif ending.passage.prose:
            yield "The editor gave no usable probability."
        yield f"**Wrong if** {', or '.join(map(_linked, page.wrong_if))}." * bool(ending.wrong_if)
        yield from ("**The best objection**", _argument(ending.objection)) if _argument(ending.objection) else ()
    for topic, title, passages in page.sections:
        if passages or topic in page.tables:
            yield from (
                f"## {title}",
                *map(_argument, passages),
                _table(*page.tables[topic]) if topic in page.tables else "",
            )
    for title, case in (("The bull's case", report.bull), ("The bear's case", report.bear)):
        yield from (f"## {title}", *map(_argument, case)) if case else ()
    yield from (
        "## Sources",
        "\n".join(_source(each.anchor, each.fact, each.label, each.meaning) for each in page.sources),
    )


def _argument(passage: Passage) -> str:
    withheld = f"*Withheld by the fact check: {', '.join(passage.withheld).replace('_', ' ')}.*" * bool(
        passage.withheld
    )
    view = f"*{_linked(passage.part(0, len(passage.prose)))}*" if passage.prose else withheld
    evidence = "\n".join(f"- {_linked(sentence)}" for sentence in passage.sentences().values())
    return f"{view}\n\n{evidence}".strip()


def _table(headings: Sequence[str], rows: Sequence[Sequence[Passage]]) -> str:
    lines = [headings, ["---", *["--:"] * (len(headings) - 1)], *([*map(_linked, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _source(anchor: str, fact: Fact, label: str, meaning: str) -> str:
    return f'- <a id="fact-{anchor}"></a>' + _escaped(
        f"{fact.name}, {label}: {fact.source}, as of {fact.as_of}; {meaning}."
    )


def _linked(passage: Passage) -> str:
    text, position = "", 0
    for citation in passage.citations:
        words = _escaped(passage.text[citation.start : citation.end])
        text += f"{_escaped(passage.text[position : citation.start])}[{words}](#fact-{safe_name(citation.fact_ids[0])})"
        position = citation.end
    return text + _escaped(passage.text[position:])


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda mark: f"\\{mark[0]}", re.sub(r"\s+", " ", text))
