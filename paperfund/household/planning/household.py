"""The data that calculators use besides their inputs: tables, portfolio and properties."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from paperfund.household.planning.tables import Tables
from paperfund.household.portfolio.base import Portfolio
from paperfund.stores.private.properties import Property


@dataclass(frozen=True)
class Household:
    today: date
    tables: Tables
    portfolio: Portfolio | None = None  # the person's, in dollars; never the fund's paper book
    properties: Sequence[Property] = ()
