"""Cash is integer cents, prices are exact decimals, and every rounding is half up."""

from decimal import ROUND_HALF_UP, Decimal

Cents = int

_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥"}
_PRICE_STEP = Decimal("0.0001")


def to_cents(amount: Decimal) -> Cents:
    return int((amount * 100).to_integral_value(ROUND_HALF_UP))


def from_cents(cents: Cents) -> Decimal:
    return Decimal(cents).scaleb(-2)


def from_micros(micros: int) -> Decimal:
    """Model spend is kept in millionths of a dollar."""
    return Decimal(micros).scaleb(-6)


def round_price(price: Decimal) -> Decimal:
    return price.quantize(_PRICE_STEP, ROUND_HALF_UP)


def pro_rata(total: Cents, part: Decimal | int, whole: Decimal | int) -> Cents:
    return to_cents(from_cents(total) * part / whole)


def plain_amount(cents: Cents) -> str:
    """As JSON and CSV hold it: exact, with no symbol or separator."""
    return f"{from_cents(cents):f}"


def plain_dollars(micros: int) -> str:
    return f"{from_micros(micros):f}"


def show_money(amount: Decimal | float, currency: str, places: int = 2) -> str:
    rounded = Decimal(str(amount)).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    return f"{'-' if rounded < 0 else ''}{_SYMBOLS.get(currency, currency + ' ')}{abs(rounded):,f}"
