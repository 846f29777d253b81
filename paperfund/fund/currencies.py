"""The marks by which a file says what its money is."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Currency:
    codes: tuple[str, ...]  # those it may be: a bare $ is any dollar
    hundredths: bool = False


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
_HUNDREDTHS = {"GBp": "GBP", "GBX": "GBP", "P": "GBP", "PENCE": "GBP", "ZAC": "ZAR", "ILA": "ILS"}
_MARKS = {
    **{code: Currency((code,)) for code in _CODES.split()},
    **{sign.upper(): Currency(tuple(codes.split())) for sign, codes in _SIGNS.items()},
    **{mark: Currency((code,), hundredths=True) for mark, code in _HUNDREDTHS.items()},
}

MARK = f"(?i:{'|'.join(map(re.escape, sorted(_MARKS, key=len, reverse=True)))})"
# A code alone is not enough in a title: NOK and GBX are also tickers.
_IN_TITLE = re.compile(rf"\b(?i:currency|in)\b[\s:=,;\"]+({MARK})(?!\w)|\b(GBp|ZAc|(?i:pence))\b")


def is_mark(text: str) -> bool:
    return text.upper() in _MARKS


def meaning(mark: str) -> Currency:
    """Only the case of its last letter tells GBp, pence, from GBP."""
    return _MARKS.get(mark) or _MARKS.get(mark.upper()) or Currency((mark.upper(),))


def mark_in_title(title: str) -> str:
    found = _IN_TITLE.search(title)
    return found[1] or found[2] if found else ""
