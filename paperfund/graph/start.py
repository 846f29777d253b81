"""Refuses a first run whose `start_with` would be cut, while the owner can still change it."""

from datetime import date, timedelta

from paperfund.fund.errors import BadInput
from paperfund.fund.mandate import Mandate
from paperfund.guardrails.risk.start import broken_limits, unbuyable
from paperfund.market.source import Source


def check_start(mandate: Mandate, source: Source, day: date) -> None:
    if not mandate.start_with:
        return
    mandate = mandate.on(day)
    tickers = [ticker for ticker, _ in mandate.start_with if ticker in mandate.universe]
    sectors = {company.ticker: company.sector for company in source.companies(tickers)}
    faults = list(broken_limits(mandate, sectors))
    if len(tickers) == len(mandate.start_with):
        bars = source.bars(dict.fromkeys(tickers, day - timedelta(days=1)), day)
        faults += unbuyable(mandate, {bar.ticker: bar for bar in bars})
    if faults:
        raise BadInput(f"[fund] start_with does not fit a first run on {day}. {' '.join(faults)}")
