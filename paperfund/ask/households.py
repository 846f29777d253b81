"""Gathers what the calculators know of a person: their tables, portfolio and properties."""

from pathlib import Path

from paperfund.ask.markets import open_prices
from paperfund.fund.errors import BadInput
from paperfund.household.opening import open_portfolio
from paperfund.household.periods import local_today
from paperfund.household.planning.household import Household
from paperfund.household.planning.showing import CURRENCY
from paperfund.household.planning.tables import Tables, load_tables
from paperfund.settings import load_secrets
from paperfund.stores.private import open_private, private_path

OWN_TABLES = "tables.toml"


def tables_of(named: Path | None = None) -> Tables:
    beside = private_path().with_name(OWN_TABLES)
    return load_tables(named or (beside if beside.is_file() else None))


def open_household(where: str | None, prices: Path | None, no_prices: bool, tables: Path | None) -> Household:
    """For a command. It makes no private database where there is none."""
    if (prices or no_prices) and not where:
        raise BadInput("--prices and --no-prices are for a portfolio. Add --portfolio FILE, or leave them out.")
    secrets, portfolio = load_secrets(Path()), None
    if where:
        source = open_prices(None, prices, no_prices=no_prices)
        portfolio = open_portfolio(where, source, secrets, currency=CURRENCY)
    path = private_path()
    with open_private(path if path.exists() else None) as private:
        return Household(local_today(), tables_of(tables), portfolio, private.properties.all())
