from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from paperfund.fund.errors import BadInput
from paperfund.market.calendar import Calendar

WEDNESDAY, HOLIDAY, FRIDAY, SATURDAY, MONDAY = (date(2024, 7, day) for day in (3, 4, 5, 6, 8))
INSTANT = timedelta(microseconds=1)


@pytest.fixture(scope="module")
def nyse():
    return Calendar("XNYS", date(2024, 1, 2), date(2024, 12, 31))


def test_weekends_holidays_and_one_off_closures_are_not_trading_days(nyse):
    assert nyse.is_trading_day(FRIDAY)
    assert not any(nyse.is_trading_day(day) for day in (HOLIDAY, SATURDAY, date(2025, 1, 9)))


def test_days_include_both_ends(nyse):
    assert nyse.days(WEDNESDAY, MONDAY) == [WEDNESDAY, FRIDAY, MONDAY]
    assert nyse.days(HOLIDAY, SATURDAY) == [FRIDAY]
    assert nyse.days(MONDAY, WEDNESDAY) == []
    assert len(nyse.days(date(2024, 1, 1), date(2024, 12, 31))) == 252


def test_days_ending_counts_back_until_the_calendar_runs_out(nyse):
    assert nyse.days_ending(MONDAY, 2) == [FRIDAY, MONDAY]
    assert nyse.days_ending(SATURDAY, 2) == [WEDNESDAY, FRIDAY]
    assert nyse.days_ending(MONDAY, 0) == []
    assert 500 < len(nyse.days_ending(date(2024, 1, 2), 10_000)) < 600


def test_next_and_previous_are_strict_and_work_from_any_day(nyse):
    assert nyse.next_day(WEDNESDAY) == nyse.next_day(HOLIDAY) == FRIDAY
    assert nyse.previous_day(FRIDAY) == nyse.previous_day(HOLIDAY) == WEDNESDAY


def test_hours_follow_daylight_saving_and_half_days(nyse):
    assert nyse.open_of(FRIDAY) == datetime(2024, 7, 5, 13, 30, tzinfo=UTC)
    assert nyse.close_of(FRIDAY).isoformat() == "2024-07-05T20:00:00+00:00"
    assert nyse.close_of(WEDNESDAY).hour == 17
    assert nyse.close_of(date(2024, 1, 2)).hour == 21


def test_answers_are_plain_python_values(nyse):
    assert type(nyse.next_day(FRIDAY)) is date
    assert type(nyse.close_of(FRIDAY)) is datetime


def test_a_day_is_closed_from_the_moment_of_its_close(nyse):
    assert nyse.latest_closed(nyse.close_of(FRIDAY)) == FRIDAY
    assert nyse.latest_closed(nyse.close_of(FRIDAY) - INSTANT) == WEDNESDAY
    assert nyse.latest_closed(datetime(2024, 7, 6, 4, 59, tzinfo=ZoneInfo("Asia/Tokyo"))) == WEDNESDAY


def test_an_order_made_at_the_open_is_too_late_for_it(nyse):
    assert nyse.first_open_after(nyse.open_of(FRIDAY) - INSTANT) == FRIDAY
    assert nyse.first_open_after(nyse.open_of(FRIDAY)) == MONDAY


@pytest.mark.parametrize("method", ["require_trading_day", "open_of", "close_of"])
def test_a_holiday_is_refused_with_the_days_either_side(nyse, method):
    with pytest.raises(BadInput, match=r"2024-07-04.*not a trading day on XNYS.*2024-07-03 or 2024-07-05"):
        getattr(nyse, method)(HOLIDAY)


def test_it_reaches_two_years_back_and_three_months_on_and_refuses_beyond(nyse):
    assert nyse.previous_day(date(2022, 1, 2)) == date(2021, 12, 31)
    assert nyse.next_day(date(2025, 3, 31)) == date(2025, 4, 1)
    with pytest.raises(BadInput, match="Use a later date"):
        nyse.is_trading_day(date(2019, 1, 2))
    with pytest.raises(BadInput, match="Use an earlier date"):
        nyse.latest_closed(datetime(2030, 1, 2, tzinfo=UTC))


def test_the_day_before_the_first_does_not_wrap_around(nyse):
    with pytest.raises(BadInput, match="The trading day before"):
        nyse.previous_day(nyse.days_ending(MONDAY, 10_000)[0])


def test_past_its_last_year_a_calendar_goes_on_with_weekdays_and_the_owners_holidays():
    shanghai = Calendar("XSHG", date(2060, 1, 5), date(2060, 1, 9), [date(2060, 1, 7)])
    assert [day.day for day in shanghai.days(date(2060, 1, 3), date(2060, 1, 12))] == [5, 6, 8, 9, 12]
    assert shanghai.close_of(date(2060, 1, 5)) == datetime(2060, 1, 5, 7, tzinfo=UTC)
    assert shanghai.warning(date(2060, 11, 1)) == ""
    assert "holidays of 2061" in shanghai.warning(date(2060, 11, 2))
    assert shanghai.warning(date(2020, 1, 1)) == ""


def test_indias_other_exchange_is_pointed_to_the_one_that_has_a_calendar():
    with pytest.raises(BadInput, match="Did you mean XBOM"):
        Calendar("XNSE", MONDAY, MONDAY)


def test_an_absurdly_early_date_is_bad_input():
    with pytest.raises(BadInput, match="Use a later date"):
        Calendar("XSHG", date.min, date.min).require_trading_day(date.min)


def test_an_alias_names_the_same_exchange():
    assert Calendar("SSE", FRIDAY, FRIDAY).close_of(FRIDAY) == datetime(2024, 7, 5, 7, tzinfo=UTC)


def test_an_unknown_name_is_refused_with_near_matches():
    with pytest.raises(BadInput, match=r"no calendar named 'xnys'\. Did you mean XNYS"):
        Calendar("xnys", FRIDAY, FRIDAY)
