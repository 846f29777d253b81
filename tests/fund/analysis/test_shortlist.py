from datetime import date, timedelta

from paperfund.fund.analysis.observation import pick_shortlist

NAMES = [f"S{number:02}" for number in range(40)]
DAY = date(2024, 6, 3)


def pick(held=(), size=6, day=DAY):
    def led_by(ticker, value):
        return dict.fromkeys(NAMES, 0.0) | {ticker: value}

    metrics = {"return_60d": led_by("S10", 1), "drawdown": led_by("S11", -1)}
    metrics |= {"volatility_20d": led_by("S12", -1), "return_1d": led_by("S13", -0.2)}
    return pick_shortlist(held, [name for name in NAMES if name not in held], size, metrics, {"S14": 3}, day)


def test_every_style_gets_a_place():
    assert {"S10", "S11", "S12", "S13", "S14"} < set(pick())


def test_every_holding_is_kept_with_five_others():
    assert set(pick(held=NAMES[30:])) == {*NAMES[30:], "S10", "S11", "S12", "S13", "S14"}


def test_a_quiet_stock_is_seen_in_time():
    assert {name for offset in range(400) for name in pick(day=DAY + timedelta(days=offset))} == set(NAMES)
