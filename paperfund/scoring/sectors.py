"""What each sector made or lost. It regroups the contributions, so it too adds up to the cent."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal

from paperfund.fund.mandate import Mandate
from paperfund.fund.market_data import UNCLASSIFIED, Company
from paperfund.fund.money import from_cents, to_cents
from paperfund.scoring.contribution import Contribution
from paperfund.scoring.rounding import figure


@dataclass(frozen=True)
class SectorContribution:
    sector: str
    gain: Decimal
    of_capital: float  # these add up to the total return
    tickers: tuple[str, ...]


def sector_contributions(
    stocks: Iterable[Contribution], companies: Mapping[str, Company], mandate: Mandate
) -> tuple[SectorContribution, ...]:
    """The largest gain first. A stock's whole gain goes to the last sector that it was known to be in."""
    by_sector = defaultdict[str, list[Contribution]](list)
    for stock in stocks:
        names = (stock.ticker, *sorted(mandate.names_of(stock.ticker)))
        sectors = (companies[name].sector for name in names if name in companies)
        by_sector[next((sector for sector in sectors if sector != UNCLASSIFIED), UNCLASSIFIED)].append(stock)
    found = []
    for sector, members in by_sector.items():
        cents, tickers = sum(to_cents(stock.gain) for stock in members), sorted(stock.ticker for stock in members)
        share = figure(cents / to_cents(mandate.capital))
        found.append(SectorContribution(sector, from_cents(cents), share, tuple(tickers)))
    return tuple(sorted(found, key=lambda each: (-each.gain, each.sector)))
