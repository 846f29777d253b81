"""A research report with no model: facts in sentences, and no opinion."""

from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.decisions.arguments import Argument
from paperfund.fund.decisions.meeting import RULES
from paperfund.fund.decisions.report import Report, Topic
from paperfund.guardrails.grounding.gate import Gate

_METRICS: dict[Topic, tuple[str, ...]] = {
    "results": (
        *("report_period", "revenue", "revenue_growth", "previous_revenue_growth", "earnings_growth"),
        *("net_margin", "last_year_net_margin", "liabilities_to_assets", "days_to_earnings"),
    ),
    "valuation": ("close", "pe_ratio", "return_252d", "excess_return_60d", "drawdown", "volatility_20d", "beta"),
    "news": ("headline",),
}


def fact_sheet(dossier: Briefing) -> Report:
    own = [fact for fact in dossier.facts if fact.subject == dossier.tickers[0]]
    claims = {
        topic: [f.id for metric in metrics for f in own if f.metric == metric] for topic, metrics in _METRICS.items()
    }
    for fact in (fact for fact in own if fact.metric == "passage"):
        claims.setdefault("risks" if "risk factors" in fact.source else "results", []).append(fact.id)
    gate = Gate.of(dossier)
    return Report(
        (RULES,), tuple((topic, gate.prove(Argument(evidence=ids)).passage) for topic, ids in claims.items() if ids)
    )
