"""The desk as plain arithmetic fills it: the demo's manager, and the baseline that a model has to beat."""

from collections.abc import Mapping

from paperfund.desk.replies import ForecastReply, ManagerReply, NoteReply, PointReply, TargetReply, WeeklyReply
from paperfund.desk.seat import Seat
from paperfund.desk.trend import Trend, probability, purchases, sales, trends
from paperfund.fund.briefing import Briefing
from paperfund.fund.decisions import RULES, Stance
from paperfund.gateway.calls import Answer
from paperfund.guardrails.grounding.verdicts import Verdict

_POINTS = 2


class RulesDesk:
    def note(self, seat: Seat) -> Answer[NoteReply]:
        if seat.round > 1:
            return Answer(NoteReply(summary="Nothing to add.", points=[]), RULES)
        writers = {
            "market": _market,
            "fundamentals": _fundamentals,
            "news": _news,
            "bull": _bull,
            "bear": _bear,
        }
        return Answer(writers.get(seat.role, _signals)(seat.briefing), RULES)

    def decide(self, seat: Seat) -> Answer[ManagerReply]:
        briefing = seat.briefing
        ranked = trends(briefing)
        targets = [
            TargetReply(
                ticker=trend.ticker,
                weight=0,
                thesis=f"{_distance(trend.ticker)} The rule is to leave a broken trend.",
                answer="It may recover, and the rule would then buy it back.",
            )
            for trend in sales(briefing, ranked)
        ]
        targets += [
            TargetReply(
                ticker=ticker,
                weight=weight,
                thesis=f"{_distance(ticker)} {_momentum(ticker)}",
                answer=f"{_volatility(ticker)} The rule sizes the position to that risk.",
            )
            for ticker, weight in purchases(briefing, ranked).items()
        ]
        by_ticker = {trend.ticker: trend for trend in ranked}
        forecasts = [ForecastReply(ticker=t, probability=probability(by_ticker.get(t))) for t in briefing.tickers]
        plan = "The rules call for the trades below." if targets else "The rules call for no change."
        if not ranked:
            plan = "The rules need a longer price history before they can trade."
        summary = f"The fund's cash weight is {{FUND.cash_weight}}. {plan}"
        if briefing.asks_for_a_lesson:
            lesson = "This week's Brier score is {FUND.week_brier_score}. The rules do not learn from it."
            return Answer(WeeklyReply(summary=summary, forecasts=forecasts, targets=targets, lesson=lesson), RULES)
        return Answer(ManagerReply(summary=summary, forecasts=forecasts, targets=targets), RULES)

    def repair(self, seat: Seat, unsupported: Mapping[str, Verdict]) -> Mapping[str, str]:
        return {}

    def fits(self, seat: Seat) -> bool:
        return True


def _market(briefing: Briefing) -> NoteReply:
    ranked, benchmark = trends(briefing), briefing.mandate.benchmark
    known = briefing.number(benchmark, "return_20d") is not None
    summary = f"{benchmark} has a 20-day return of {{{benchmark}.return_20d}}." if known else "Too early to say."
    extremes = ranked[:1] + ranked[1:][-1:]
    return NoteReply(summary=summary, points=[_point(t.ticker, _stance(t), _momentum(t.ticker)) for t in extremes])


def _fundamentals(briefing: Briefing) -> NoteReply:
    ratios = sorted((pe, t) for t in briefing.tickers if (pe := briefing.number(t, "pe_ratio")) is not None)
    extremes = [ticker for _, ticker in ratios[:1] + ratios[1:][-1:]]
    points = [_point(t, "neutral", f"{t} has a P/E of {{{t}.pe_ratio}}.") for t in extremes]
    return NoteReply(summary="The rules note valuation, and do not trade on it.", points=points)


def _news(briefing: Briefing) -> NoteReply:
    covered = [ticker for ticker in briefing.tickers if f"{ticker}.headline" in briefing.facts_by_id]
    covered.sort(key=lambda ticker: -abs(briefing.number(ticker, "return_1d") or 0))
    points = [_point(ticker, "neutral", f"{{{ticker}.headline}}") for ticker in covered[:_POINTS]]
    return NoteReply(summary="The rules quote headlines, and do not trade on them.", points=points)


def _signals(briefing: Briefing) -> NoteReply:
    """In place of an analyst whose prompt no model is set to read."""
    points = []
    for metric in briefing.signals[:_POINTS]:
        known = [(value, t) for t in briefing.tickers if (value := briefing.number(t, metric.name)) is not None]
        for _, ticker in sorted(known)[-1:]:
            points.append(_point(ticker, "neutral", f"The {metric.label} of {ticker} is {{{ticker}.{metric.name}}}."))
    return NoteReply(summary="The rules quote signals, and do not trade on them.", points=points)


def _bull(briefing: Briefing) -> NoteReply:
    rising = [trend for trend in trends(briefing) if trend.rising][:_POINTS]
    points = [_point(trend.ticker, "positive", _distance(trend.ticker)) for trend in rising]
    return NoteReply(summary="Trends tend to persist." if points else "The rules see no case to make.", points=points)


def _bear(briefing: Briefing) -> NoteReply:
    ranked = trends(briefing)
    points = [_point(trend.ticker, "negative", _distance(trend.ticker)) for trend in sales(briefing, ranked)]
    riskiest = sorted((trend for trend in ranked if trend.rising), key=lambda trend: -trend.volatility)
    points += [_point(trend.ticker, "negative", _volatility(trend.ticker)) for trend in riskiest[:1]]
    return NoteReply(summary="Any trend can reverse without warning.", points=points)


def _point(ticker: str, stance: Stance, text: str) -> PointReply:
    return PointReply(ticker=ticker, stance=stance, text=text)


def _stance(trend: Trend) -> Stance:
    return "positive" if trend.rising else "negative" if trend.broken else "neutral"


def _distance(ticker: str) -> str:
    return f"{ticker} is {{{ticker}.vs_sma_200}} from its 200-day average."


def _momentum(ticker: str) -> str:
    return f"{ticker} has a 60-day return of {{{ticker}.return_60d}}."


def _volatility(ticker: str) -> str:
    return f"{ticker} has a 20-day volatility of {{{ticker}.volatility_20d}}."
