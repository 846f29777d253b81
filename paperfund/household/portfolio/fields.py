"""The fields of Ghostfolio's records, alike in its files and its replies."""

from calendar import FRIDAY, SUNDAY
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict
from pydantic.alias_generators import to_camel

from paperfund.fund.currencies import currency_code
from paperfund.fund.validation import BadValue
from paperfund.household.portfolio.base import ActivityKind
from paperfund.household.portfolio.periods import DAY
from paperfund.tabular import values

KINDS = get_args(ActivityKind)
# Those whose symbols are an exchange's tickers. CoinGecko's "dash" is not the stock DASH.
TICKER_SOURCES = ("YAHOO", "ALPHA_VANTAGE", "EOD_HISTORICAL_DATA", "FINANCIAL_MODELING_PREP", "GHOSTFOLIO")
DATA_SOURCES = (*TICKER_SOURCES, "MANUAL", "COINGECKO", "GOOGLE_SHEETS", "RAPID_API")

_DRAFT_AND_EXCLUDED = {"0c077abd-eca2-4cbb-818c-6cefbf2d169a", "f2e868af-8333-459f-b161-cbc6544c24bd"}
_LONGEST_TEXT = 1000
# By the hour in UTC, the currencies of the places where it is then midnight, in winter or summer.
_MIDNIGHTS: dict[float, str] = {
    11: "NZD", 12: "NZD", 13: "AUD", 13.5: "AUD", 14: "AUD", 14.5: "AUD", 15: "JPY KRW",
    16: "AUD CNY HKD MYR PHP SGD TWD", 17: "IDR THB VND", 18.5: "INR", 19: "PKR", 20: "AED",
    21: "EGP EUR ILS KWD QAR RON RUB SAR TRY",
}  # fmt: skip


class Fields(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True)


def day_reader(moments: Collection[datetime], home_currency: str) -> Callable[[datetime], date]:
    """Ghostfolio keeps a day as its owner's midnight, in UTC. East of Greenwich, that is on the day before.

    A time is taken for midnight only on evidence: it is midnight where the base currency is at home, or it is
    Europe's, when no large exchange is open, or the whole file has it (give or take summer time) and its week
    runs from Sunday.
    """
    midnights = {22, 23, *(hour for hour, codes in _MIDNIGHTS.items() if home_currency in codes.split())}
    hours = {_utc_hour(moment) for moment in moments}
    weekdays = Counter(moment.weekday() for moment in moments)
    if hours <= _MIDNIGHTS.keys() and weekdays[SUNDAY] > weekdays[FRIDAY] and max(hours) - min(hours) <= 1:
        midnights |= hours
    return lambda moment: moment.date() + DAY * (_utc_hour(moment) in midnights)


def _utc_hour(moment: datetime) -> float:
    """Zero unless it is given in UTC, and to the minute."""
    is_round = moment.utcoffset() == timedelta(0) and not (moment.second or moment.microsecond)
    return moment.hour + moment.minute / 60 if is_round else 0


def is_set_aside(tags: Iterable[str]) -> bool:
    return not _DRAFT_AND_EXCLUDED.isdisjoint(tags)


def _text(value: object) -> str:
    if not isinstance(value, str | None):
        raise BadValue("is not text. Put it in double quotes.")
    return values.text((value or "")[:_LONGEST_TEXT])


def _number(value: object) -> Decimal:
    try:
        return values.number(str(value))
    except ValueError:
        raise BadValue("is not a usable number. Write it like 1234.5, or 0 for none.") from None


def _not_negative(value: Decimal) -> Decimal:
    if value < 0:
        raise BadValue("is negative. Write it without the sign.")
    return value


def _moment(value: object) -> datetime:
    try:
        moment = datetime.fromisoformat(str(value).strip())
    except ValueError:
        raise BadValue("is not a date. Write it like 2024-01-31.") from None
    if not 1970 <= moment.year < 2200:
        raise BadValue("is before 1970, or too far ahead. Correct its year.")
    return moment


def _kind(value: object) -> str:
    kind = _text(value).lower()
    if kind not in (*KINDS, "item"):
        raise BadValue(f"is not a type of activity. Use one of {', '.join(KINDS)}.")
    return kind


def _tag_ids(tags: Any) -> Any:
    return [tag.get("id") if isinstance(tag, dict) else tag for tag in tags] if isinstance(tags, list) else tags or []


Text = Annotated[str, BeforeValidator(_text)]
Number = Annotated[Decimal, BeforeValidator(_number)]
Size = Annotated[Number, AfterValidator(_not_negative)]
Moment = Annotated[datetime, BeforeValidator(_moment)]
Currency = Annotated[Text, AfterValidator(currency_code)]
Kind = Annotated[str, BeforeValidator(_kind)]  # an ActivityKind, or "item": a valuable, in old versions
Tags = Annotated[tuple[str, ...], BeforeValidator(_tag_ids)]
