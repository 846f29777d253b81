"""The schema of a tables file: tax years, price levels, rents, childcare and the net worth survey."""

from decimal import Decimal
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from paperfund.household.inputs import Money, Place, Rate, SignedMoney

Status = Literal["single", "joint", "separate", "head"]


def _rising(amounts: tuple[Decimal, ...]) -> tuple[Decimal, ...]:
    if any(lower >= upper for lower, upper in pairwise(amounts)):
        raise ValueError("each amount should be above the one before")
    return amounts


Year = Annotated[int, Field(ge=1990, le=2100)]
Source = Annotated[str, Field(min_length=1, max_length=200)]
Bands = Annotated[tuple[Money, ...], AfterValidator(_rising)]
Positive = Annotated[Money, Field(ge=1)]


class TableRow(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True)


class Dated(TableRow):
    year: Year
    source: Source

    @property
    def cited(self) -> str:
        return f"{self.source} ({self.year})"


class Schedule(TableRow):
    """What differs by filing status. A band is given by its upper end, and the last has none."""

    bands: Bands
    gains_bands: Bands
    standard_deduction: Money
    surtax_threshold: Money  # also where the extra Medicare tax begins
    loss_limit: Money


class TaxYear(Dated):
    rates: tuple[Rate, ...]
    gains_rates: tuple[Rate, ...]
    social_security_rate: Rate
    social_security_cap: Money
    medicare_rate: Rate
    extra_medicare_rate: Rate
    surtax_rate: Rate
    single: Schedule | None = None
    joint: Schedule | None = None
    separate: Schedule | None = None
    head: Schedule | None = None

    @property
    def schedules(self) -> dict[str, Schedule]:
        return {status: value for status, value in self if isinstance(value, Schedule)}

    @model_validator(mode="after")
    def _has_a_rate_for_each_band(self) -> Self:
        for status, schedule in self.schedules.items():
            if len(schedule.bands) + 1 != len(self.rates):
                raise ValueError(f"{status}.bands should have one entry fewer than rates")
            if len(schedule.gains_bands) + 1 != len(self.gains_rates):
                raise ValueError(f"{status}.gains_bands should have one entry fewer than gains_rates")
        return self


class ByPlace(Dated):
    places: dict[Place, Positive]


class Parities(ByPlace):
    # The bounds catch a ratio such as 1.13, given for 113.
    places: dict[Place, Annotated[Decimal, Field(ge=20, le=500)]]


class Rise(Dated):
    since: Year
    factor: Annotated[Decimal, Field(gt=0, le=10)]


class Survey(Dated):
    medians: dict[Annotated[int, Field(ge=0, le=120)], Positive]  # by the first age of each band
    percentiles: Annotated[dict[Annotated[int, Field(ge=1, le=99)], SignedMoney], Field(min_length=1)]
    percentiles_source: Source | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if 0 not in self.medians:
            raise ValueError("medians should begin with a band from age 0")
        _rising(tuple(amount for _, amount in sorted(self.percentiles.items())))
        return self
