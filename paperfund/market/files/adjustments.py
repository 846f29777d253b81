"""Ensures that each split and dividend counts once: either in a file's prices or as an action, never both."""

from collections.abc import Container
from dataclasses import replace
from datetime import date
from decimal import Decimal

from paperfund.fund.market_data import Bar
from paperfund.market.as_traded import as_traded, before_dividends
from paperfund.tabular.headings import key
from paperfund.tabular.sheet import Sheet

ADJUSTED_CLOSE = "adjclose adjustedclose"


def undo_adjustments(sheet: Sheet, bars: list[Bar]) -> tuple[list[Bar], list[str]]:
    """The bars as traded, and notes on what was assumed. The headings show the vendor, and so its adjustments."""
    if sheet.headings.get("close") in ADJUSTED_CLOSE.split():
        # Its open, high and low may not be adjusted to match.
        note = "The only close is adjusted, so it stands for the whole day, and no split or dividend is applied."
        return [Bar(bar.ticker, bar.day, bar.close, volume=bar.volume) for bar in bars], [note]
    has_both_closes = any(key(heading) in ADJUSTED_CLOSE.split() for heading in sheet.unused)
    if sheet.headings.get("split") == "stocksplits" or (sheet.headings.get("split") == "splits" and has_both_closes):
        notes = ["Yahoo adjusts prices, volumes and dividends for later splits. That is undone for those in the file."]
        if not has_both_closes:
            bars = before_dividends(bars)
            notes.append(
                "With no Adj Close column, the prices are taken to be adjusted for dividends too, and that is undone. "
                "For exact prices, download with auto_adjust=False."
            )
        return as_traded(bars), notes
    absent = " or ".join(name for name in ("split", "dividend") if name not in sheet.cells)
    if absent:
        return bars, [f"The file has no {absent} column, so no {absent} is applied. Prices are taken as they are."]
    return bars, ["Prices are taken to be as traded, so the file's splits and dividends are applied."]


def without_unpriced(bars: list[Bar], unpriced: Container[date]) -> list[Bar]:
    """Drops the days with no close, carrying their splits and dividends to the next bar."""
    kept = []
    split, dividend = Decimal(1), Decimal(0)
    for bar in bars:
        split, dividend = split * bar.split, dividend / bar.split + bar.dividend
        if bar.day not in unpriced:
            kept.append(replace(bar, split=split, dividend=dividend))
            split, dividend = Decimal(1), Decimal(0)
    return kept
