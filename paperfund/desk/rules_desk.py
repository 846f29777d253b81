"""Roles played by fixed rules: the demo's manager, and the baseline that a model has to beat."""

from collections.abc import Mapping

from paperfund.desk.replies import ForecastReply, ManagerReply, NoteReply, PointReply, TargetReply, WeeklyReply
from paperfund.desk.role import Seat
from paperfund.desk.rules_strategy import BAND, Trend, probability, purchases, sales, trends
from paperfund.fund.analysis.briefing import Briefing
from paperfund.fund.analysis.facts import FUND
from paperfund.fund.decisions.arguments import Argument
from paperfund.fund.decisions.meeting import RULES, Stance
from paperfund.gateway.calls import AuthoredReply
from paperfund.guardrails.grounding.gate import RejectedText

_POINTS = 2


class RulesDesk:
    def note(self, seat: Seat) -> AuthoredReply[NoteReply]:
        if seat.role == "bear" and (seat.round == 1 or seat.to_answer):
            return AuthoredReply(_bear(seat.briefing, seat.to_answer), RULES)
        if seat.round > 1:
            return AuthoredReply(NoteReply(summary="Nothing to add.", points=[]), RULES)
        writers = {"market": _market, "fundamentals": _fundamentals, "news": _news, "bull": _bull}
        return AuthoredReply(writers.get(seat.role, _signals)(seat.briefing), RULES)

    def decide(self, seat: Seat) -> AuthoredReply[ManagerReply]:
        briefing = seat.briefing
        ranked = trends(briefing)
        targets = [
            TargetReply(
                ticker=trend.ticker,
                weight=0,
                thesis=_argument("The rule is to leave a broken trend.", trend.ticker, "vs_sma_200"),
                answer="It may recover, and the rule would then buy it back.",
            )
            for trend in sales(briefing, ranked)
        ]
        targets += [
            TargetReply(
                ticker=ticker,
                weight=weight,
                thesis=_argument("The rule is to own a rising trend.", ticker, "vs_sma_200", "return_60d"),
                answer=_argument("The rule sizes the position to its risk.", ticker, "volatility_20d"),
                wrong_if=[f"{ticker}.vs_sma_200 < -{BAND:.0%}"],
            )
            for ticker, weight in purchases(briefing, ranked).items()
        ]
        by_ticker = {trend.ticker: trend for trend in ranked}
        forecasts = [ForecastReply(ticker=t, probability=probability(by_ticker.get(t))) for t in briefing.tickers]
        plan = "The rules call for the trades below." if targets else "The rules call for no change."
        if not ranked:
            plan = "The rules need a longer price history before they can trade."
        summary = _argument(plan, FUND, "cash_weight")
        if briefing.asks_for_a_lesson:
            lesson = _argument("The rules do not learn from their forecasts.", FUND, "week_brier_score")
            return AuthoredReply(
                WeeklyReply(summary=summary, forecasts=forecasts, targets=targets, lesson=lesson), RULES
            )
        return AuthoredReply(ManagerReply(summary=summary, forecasts=forecasts, targets=targets), RULES)

    def repair(self, seat: Seat, flawed: Mapping[str, RejectedText]) -> Mapping[str, Argument]:
        return {}

    def fits(self, seat: Seat) -> bool:
        return True


def _market(briefing: Briefing) -> NoteReply:
    ranked, benchmark = trends(briefing), briefing.mandate.benchmark
    known = briefing.number(benchmark, "return_20d") is not None
    summary = _argument("", benchmark, "return_20d") if known else "Too early to say."
    extremes = ranked[:1] + ranked[1:][-1:]
    return NoteReply(summary=summary, points=[_point(t.ticker, _stance(t), "return_60d") for t in extremes])


def _fundamentals(briefing: Briefing) -> NoteReply:
    ratios = sorted((pe, t) for t in briefing.tickers if (pe := briefing.number(t, "pe_ratio")) is not None)
    points = [_point(ticker, "neutral", "pe_ratio") for _, ticker in ratios[:1] + ratios[1:][-1:]]
    return NoteReply(summary="The rules note valuation, and do not trade on it.", points=points)


def _news(briefing: Briefing) -> NoteReply:
    covered = [ticker for ticker in briefing.tickers if f"{ticker}.headline" in briefing.facts_by_id]
    covered.sort(key=lambda ticker: -abs(briefing.number(ticker, "return_1d") or 0))
    points = [_point(ticker, "neutral", "headline") for ticker in covered[:_POINTS]]
    return NoteReply(summary="The rules quote headlines, and do not trade on them.", points=points)


def _signals(briefing: Briefing) -> NoteReply:
    """Replaces a custom analyst when no model is set to run its prompt."""
    points = []
    for metric in briefing.signals[:_POINTS]:
        known = [(value, t) for t in briefing.tickers if (value := briefing.number(t, metric.name)) is not None]
        points += [_point(ticker, "neutral", metric.name) for _, ticker in sorted(known)[-1:]]
    return NoteReply(summary="The rules quote signals, and do not trade on them.", points=points)


def _bull(briefing: Briefing) -> NoteReply:
    ranked = trends(briefing)
    ideas = list(purchases(briefing, ranked)) or [trend.ticker for trend in ranked if trend.rising][:_POINTS]
    points = [_point(ticker, "positive", "vs_sma_200") for ticker in ideas]
    return NoteReply(summary="Trends tend to persist." if points else "The rules see no case to make.", points=points)


def _bear(briefing: Briefing, ideas: tuple[str, ...]) -> NoteReply:
    broken = [trend.ticker for trend in sales(briefing, trends(briefing))]
    risky = [t for t in ideas if t not in broken and briefing.number(t, "volatility_20d") is not None]
    points = [_point(ticker, "negative", "volatility_20d") for ticker in risky]
    points += [_point(ticker, "negative", "vs_sma_200") for ticker in broken]
    return NoteReply(summary="Any trend can reverse without warning.", points=points)


def _argument(view: str, subject: str, *metrics: str) -> Argument:
    return Argument(evidence=[f"{subject}.{metric}" for metric in metrics], view=view)


def _point(ticker: str, stance: Stance, metric: str) -> PointReply:
    return PointReply(ticker=ticker, stance=stance, evidence=[f"{ticker}.{metric}"])


def _stance(trend: Trend) -> Stance:
    return "positive" if trend.rising else "negative" if trend.broken else "neutral"
