"""Opens a person's portfolio, wherever it is kept."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

from paperfund.fund.errors import BadInput
from paperfund.household.portfolio.base import Portfolio
from paperfund.household.portfolio.exchange_rates import RATES_VARIABLE, Rates, asked_unit
from paperfund.household.portfolio.prices import Prices


def open_portfolio(
    where: str, prices: Prices, secrets: Mapping[str, str], *, currency: str | None = None, today: date | None = None
) -> Portfolio:
    """`where` is a file's path, or a running Ghostfolio's address."""
    base = asked_unit(currency.upper())[0] if currency else None
    if where.lower().startswith(("http://", "https://")):
        return _open_ghostfolio(where, prices, secrets, base, today)

    from paperfund.household.portfolio.files.portfolio import FilePortfolio

    return FilePortfolio(Path(where).expanduser(), prices, open_rates(secrets), base, today)


def open_rates(secrets: Mapping[str, str]) -> Rates:
    return Rates(Path(secrets[RATES_VARIABLE]) if RATES_VARIABLE in secrets else None)


def _open_ghostfolio(
    url: str, prices: Prices, secrets: Mapping[str, str], currency: str | None, today: date | None
) -> Portfolio:
    from paperfund.household.portfolio.ghostfolio.client import TOKEN_VARIABLE
    from paperfund.household.portfolio.ghostfolio.portfolio import Ghostfolio

    if not (token := secrets.get(TOKEN_VARIABLE, "").strip()):
        raise BadInput(f"Ghostfolio needs your security token. Set {TOKEN_VARIABLE} in the environment, or in .env.")
    portfolio = Ghostfolio(url, token, prices, today)
    if currency and currency != portfolio.currency:
        raise BadInput(f"This Ghostfolio counts in {portfolio.currency}. Leave out --currency, or change it there.")
    return portfolio
