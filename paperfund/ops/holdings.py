"""Turns a person's portfolio into a fund's starting weights. No amount leaves this file."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from pathlib import Path

from paperfund.ask.topics import PortfolioOptions
from paperfund.fund.errors import BadInput
from paperfund.fund.mandate import Mandate
from paperfund.household.portfolio.base import Holding
from paperfund.market.files.folder import FolderListing, PriceFolder
from paperfund.settings.loader import load_secrets
from paperfund.settings.sections import checked_ticker

_PLACES = Decimal("0.0001")  # finer weights, with the day's prices, would hint at the numbers of shares
_SMALLEST = Decimal("0.001")  # a whole share of most stocks, at the default capital


@dataclass(frozen=True)
class Start:
    weights: dict[str, Decimal]  # largest first
    warnings: tuple[str, ...]  # for the owner's terminal only


def read_start(files: list[str], folder: Path, data: Path | None, date_order: str | None) -> Start:
    """`data` is the new fund's folder of prices, if it has one. What the fund cannot hold stays as cash."""
    portfolio = PortfolioOptions(files, data, date_order=date_order).open(None, load_secrets(folder))
    assert portfolio is not None
    snapshot, prices = portfolio.snapshot(), PriceFolder(FolderListing(data)) if data else None
    weights, warnings = defaultdict[str, Decimal](Decimal), list(snapshot.warnings)
    for holding in snapshot.holdings:
        if reason := _why_not(holding, prices):
            warnings.append(f"{holding.symbol} is left out, and its share stays in cash: {reason}.")
        else:
            weights[checked_ticker(holding.symbol)] += Decimal(f"{holding.weight:.9f}").quantize(_PLACES, ROUND_DOWN)
    if not weights:
        cure = f"Give another file, or write start_with in fund.toml. {' '.join(warnings)}"
        raise BadInput(f"{', '.join(files)} has no holding that the fund could buy. {cure}".strip())
    if (total := sum(weights.values())) > 1:
        warnings.append("The portfolio's cash is negative. The fund cannot borrow, so the weights are scaled to 100%.")
        weights.update({ticker: (each / total).quantize(_PLACES, ROUND_DOWN) for ticker, each in weights.items()})
    if snapshot.in_doubt:
        warnings.append("A row that was not understood could change these weights. Check them in fund.toml.")
    return Start(dict(weights), tuple(warnings))


def _why_not(holding: Holding, prices: PriceFolder | None) -> str:
    try:
        ticker = checked_ticker(holding.symbol)
    except ValueError:
        ticker = ""
    if holding.is_own or not ticker:
        return "it is not a listed stock"
    if holding.currency != Mandate.currency:
        return f"it is in {holding.currency}, and the fund in {Mandate.currency}"
    if prices and not prices.find(ticker):
        return f"{prices.path} has no prices for it"
    if holding.weight is None:
        return "its weight is unknown"
    if holding.weight < 0:
        return "the fund is long only"
    return f"it is under {_SMALLEST:.1%} of the portfolio" if holding.weight < float(_SMALLEST) else ""
