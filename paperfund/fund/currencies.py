"""Currency codes and signs, and the subunits, such as pence, in which some exchanges quote."""

import re
from dataclasses import dataclass

from paperfund.fund.validation import BadValue


@dataclass(frozen=True, slots=True)
class Currency:
    codes: tuple[str, ...]  # those it may be: a bare $ is any dollar
    per_unit: int = 1  # 100 for pence


_DOLLARS = "USD CAD AUD NZD HKD SGD TWD"
# Three capitals beside a number or in a heading are taken for a currency only if they are one of these.
_CODES = (
    f"{_DOLLARS} EUR GBP JPY CHF CNY INR KRW SEK NOK DKK ISK PLN CZK HUF RON TRY RUB ILS ZAR "
    "BRL MXN ARS CLP COP PEN IDR MYR THB PHP VND SAR AED QAR KWD EGP"
)
_SIGNS = {
    "$": _DOLLARS, "US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD",
    "S$": "SGD", "NT$": "TWD", "R$": "BRL", "€": "EUR", "£": "GBP", "¥": "JPY CNY", "₹": "INR", "₩": "KRW",
    "₪": "ILS", "zł": "PLN", "kr": "SEK NOK DKK ISK",
}  # fmt: skip
# Letter case matters: GBp is pence, and GBP pounds.
SUBUNITS = {
    "GBp": ("GBP", 100), "GBX": ("GBP", 100), "P": ("GBP", 100), "PENCE": ("GBP", 100),
    "ZAc": ("ZAR", 100), "ZAC": ("ZAR", 100), "ILA": ("ILS", 100), "KWF": ("KWD", 1000),
}  # fmt: skip
_MARKS = {
    **{code: Currency((code,)) for code in _CODES.split()},
    **{sign.upper(): Currency(tuple(codes.split())) for sign, codes in _SIGNS.items()},
    **{mark: Currency((code,), per_unit) for mark, (code, per_unit) in SUBUNITS.items()},
}

MARK = f"(?i:{'|'.join(map(re.escape, sorted(_MARKS, key=len, reverse=True)))})"
# A code alone is not enough in a title: NOK and GBX are also tickers.
_IN_TITLE = re.compile(rf"\b(?i:currency|in)\b[\s:=,;\"]+({MARK})(?!\w)|\b(GBp|ZAc|(?i:pence))\b")


def is_mark(text: str) -> bool:
    return text.upper() in _MARKS


def meaning(mark: str) -> Currency:
    return _MARKS.get(mark) or _MARKS.get(mark.upper()) or Currency((mark.upper(),))


def mark_in_title(title: str) -> str:
    found = _IN_TITLE.search(title)
    return found[1] or found[2] if found else ""


def currency_code(written: str) -> str:
    if (written in SUBUNITS and len(written) == 3) or written == "GBP":
        return written
    if written.upper() == "GBP":
        raise BadValue("may be pounds or pence. Write GBP for pounds, or GBp for pence.")
    if not re.fullmatch("[A-Za-z]{3}", written):
        raise BadValue("is not a currency code. Write it like USD, or GBp for pence.")
    return written.upper()


def main_unit(code: str) -> tuple[str, int]:
    """The currency itself, and how many of `code` make one of it."""
    return SUBUNITS.get(code, (code, 1))
