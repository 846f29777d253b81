"""What is known of a person besides what they ask."""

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
    portfolio: Portfolio | None = None  # their own, in dollars, and never the fund's paper book
    properties: Sequence[Property] = ()
