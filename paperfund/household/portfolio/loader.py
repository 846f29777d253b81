"""Opens a person's portfolio, wherever it is kept."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

from paperfund.fund.errors import BadInput
from paperfund.household.portfolio.base import Portfolio
from paperfund.household.portfolio.exchange_rates import RATES_VARIABLE, Rates, asked_unit
from paperfund.household.portfolio.prices import Prices


def open_portfolio(
    where: Sequence[str],
    prices: Prices,
    secrets: Mapping[str, str],
    *,
    currency: str | None = None,
    today: date | None = None,
    date_order: str | None = None,
) -> Portfolio:
    """`where` is files' paths, or a running Ghostfolio's address."""
    base = asked_unit(currency.upper())[0] if currency else None
    if any(each.lower().startswith(("http://", "https://")) for each in where):
        if len(where) > 1:
            raise BadInput("A Ghostfolio server cannot be joined with anything else. Give its export instead.")
        return _open_ghostfolio(where[0], prices, secrets, base, today)

    from paperfund.household.portfolio.files.portfolio import FilePortfolio

    paths = [Path(each).expanduser() for each in where]
    return FilePortfolio(paths, prices, open_rates(secrets, prices), base, today, date_order)


def open_rates(secrets: Mapping[str, str], prices: Prices) -> Rates:
    file = Path(secrets[RATES_VARIABLE]) if RATES_VARIABLE in secrets else None
    return Rates(file, prices if prices.name == "yahoo" else None)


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
