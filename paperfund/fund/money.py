"""Cash is integer cents, prices are exact decimals, and every rounding is half up."""

from decimal import ROUND_HALF_UP, Context, Decimal

Cents = int

_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥"}
_FINEST_TICK = -4  # prices are quoted to four places at most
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


def from_float(value: float | Decimal) -> Decimal:
    """The decimal that a binary float stood for: 120.37000274658203 and 120.370003 are both 120.37."""
    import numpy  # which commands that read no prices should not wait for

    number = Decimal(str(value))
    exponent = number.as_tuple().exponent
    if not isinstance(exponent, int) or exponent >= _FINEST_TICK or abs(number.adjusted()) > 30:
        return number
    single = numpy.float32(float(number))
    last_digit = max(Decimal(1).scaleb(exponent) / 2, abs(number).scaleb(-14))
    if abs(Decimal(float(single)) - number) <= last_digit:
        return Decimal(numpy.format_float_positional(single, trim="-"))
    return without_zeros(Context(prec=12).plus(number))


def without_zeros(number: Decimal) -> Decimal:
    """Without trailing zeros, and without the exponent that `normalize` gives to 100."""
    return Decimal(f"{number.normalize():f}")
