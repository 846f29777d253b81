"""What a finished backtest brings to the report."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from paperfund.evals.scoring.scorecard import Scorecard, scorecard
from paperfund.fund.forecasts import Outcome
from paperfund.fund.runs import DECIDE, LIMIT, RESOLVE
from paperfund.stores.history import results
from paperfund.stores.record import read_record

Question = tuple[date, str, str]  # from this day, will this stock beat this benchmark?


@dataclass(frozen=True)
class Result:
    card: Scorecard
    outcomes: dict[Question, Outcome]
    trades: dict[date, dict[str, bool]]  # for each day with a decision, whether each stock traded was bought


def read_result(folder: Path) -> Result:
    with read_record(folder) as record:
        card = scorecard(record)
        outcomes = (outcome for _, resolution in results(record, RESOLVE) for outcome in resolution.outcomes)
        trades: dict[date, dict[str, bool]] = {day: {} for day, _ in results(record, DECIDE)}
        for day, sizing in results(record, LIMIT):
            trades[day] = {trade.ticker: trade.shares > 0 for trade in sizing.trades}
        return Result(card, {(o.forecast_day, o.ticker, card.benchmark_ticker): o for o in outcomes}, trades)
