"""Types for calculators' inputs. Each field becomes a command's option, a tool's argument and an assumption."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

Kind = Literal["money", "percent", "number", "text"]

_AMOUNT = re.compile(r"(?P<sign>-?)\$?(?P<digits>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) ?(?P<scale>[km]?)")
_SCALES = {"": 1, "k": 1_000, "m": 1_000_000}
_HALF_A_CENT = 0.005  # less counts as zero: a share of it would have more digits than a Decimal holds


@dataclass(frozen=True)
class DisplayFormat:
    """How a field is written out. One without this is a number, or text."""

    kind: Kind


def _amount(given: object) -> object:
    if isinstance(given, float) and abs(given) < _HALF_A_CENT:
        return 0
    if not isinstance(given, str):
        return given
    if not (parts := _AMOUNT.fullmatch(given.strip().lower())):
        raise ValueError("it should be an amount in dollars, such as 85000 or 85k")
    amount = Decimal(parts["sign"] + parts["digits"].replace(",", "")) * _SCALES[parts["scale"]]
    return 0 if abs(amount) < _HALF_A_CENT else amount


def _rate(given: object) -> object:
    written = str(given).strip()
    if not re.fullmatch(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE]-\d)? ?%?", written):
        raise ValueError("it should be a rate, such as 6.5% or 0.065")
    rate = Decimal(written.rstrip("% ")) / (100 if written.endswith("%") else 1)
    # A bare 1 may mean 1% as well as 100%.
    if abs(rate) >= 1 and not written.endswith("%"):
        raise ValueError(f"it would be {rate:.0%}. Write a percentage with its sign, as in 6.5%")
    return rate


SignedMoney = Annotated[Decimal, BeforeValidator(_amount), Field(ge=-(10**10), le=10**10), DisplayFormat("money")]
Money = Annotated[Decimal, BeforeValidator(_amount), Field(ge=0, le=10**10), DisplayFormat("money")]
Rate = Annotated[Decimal, BeforeValidator(_rate), Field(ge=0, le=1), DisplayFormat("percent")]
Growth = Annotated[
    Decimal, BeforeValidator(_rate), Field(ge=Decimal("-0.2"), le=Decimal("0.3")), DisplayFormat("percent")
]
# A model may write this and it is displayed, so the pattern allows a name but no digits.
Place = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z .,'-]{0,39}$"), DisplayFormat("text")]


class CalculatorInputs(BaseModel):
    """Give each field a description. A check across fields raises ValueError, and names them."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True)
