"""Rules backtests beside backtrader's, and how time, memory and disk grow with a fund's age."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.setting import REPEATS, Measure, against, made_up_fund, middle, timed
from tests.support.funds import Fund, trading_days

_FIRST, _LAST = "2020-01-02", "2024-12-31"
_DAYS = trading_days(_FIRST, _LAST)
_PACE = {48: 0.2, 200: 0.5}
_NEXT_DAYS = trading_days("2025-01-06", "2025-01-08")


def _backtest(fund: Fund, first: str, name: str) -> Measure:
    shutil.rmtree(fund.folder / name, ignore_errors=True)
    return timed("backtest", "--from", first, "--to", _LAST, "--fund", fund.folder, "--out", fund.folder / name)


def _beside_backtrader(fund: Fund, stocks: int) -> Measure:
    rounds = [
        (_backtest(fund, _FIRST, "old"), timed(fund.folder / "data/prices", _FIRST, _LAST, module="benchmarks.peer"))
        for _ in range(REPEATS)
    ]
    ours, theirs = (middle(measures) for measures in zip(*rounds, strict=True))
    print(
        f"{stocks} stocks, {len(_DAYS):,} days: {ours.seconds:.1f} s, and backtrader {theirs.seconds:.1f} s: "
        f"{theirs.seconds / ours.seconds:.2f} times its days a second",
        against(theirs.seconds / ours.seconds >= _PACE[stocks], f"{_PACE[stocks]} or more"),
        flush=True,
    )
    return ours


def _with_age(fund: Fund, whole: Measure) -> None:
    old, young = fund.folder / "old", fund.folder / "young"
    megabytes = (old / "fund.db").stat().st_size / 1e6
    print(f"  on disk: {megabytes:.1f} MB", against(megabytes < 50, "under 50"))
    tenth = middle([_backtest(fund, _DAYS[-len(_DAYS) // 10], "young") for _ in range(REPEATS)])
    one_day = middle([_backtest(fund, _LAST, "young") for _ in range(REPEATS)]).seconds
    longer, larger = whole.seconds / tenth.seconds, whole.megabytes / tenth.megabytes
    print(f"  ten times as long: {longer:.1f} times the time", against(longer <= 11, "11 at most"))
    print(
        f"    less the start-up of {one_day:.1f} s: {(whole.seconds - one_day) / (tenth.seconds - one_day):.1f} times"
    )
    print(f"    {whole.megabytes:.0f} MB, or {larger:.2f} times the memory", against(larger < 2, "under 2"))
    _backtest(fund, _DAYS[-21], "young")
    for folder in (old, young):
        timed("run", "--date", "2025-01-03", "--fund", folder)
    for name, commands in (
        ("one more day", [("run", "--date", day) for day in _NEXT_DAYS]),
        ("status", [("status",)] * 3),
    ):
        rounds = [[timed(*command, "--fund", folder) for folder in (old, young)] for command in commands]
        five_years, one_month = (middle(measures).seconds for measures in zip(*rounds, strict=True))
        print(
            f"  {name}: {five_years:.2f} s at five years, {one_month:.2f} s at a month: "
            f"{five_years / one_month:.2f} times",
            against(five_years / one_month <= 1.3, "1.3 at most"),
        )
    seconds = timed("site", "--fund", old).seconds
    print(
        f"  its site, once: {seconds:.0f} s, "
        f"with a front page of {(old / 'public/index.html').stat().st_size / 1000:.0f} kB",
        flush=True,
    )


def main() -> None:
    for stocks in (48, 200):
        with TemporaryDirectory() as scratch:
            fund = made_up_fund(Path(scratch), stocks, "2019-01-02", "2025-01-31", desk={"memory": True})
            whole = _beside_backtrader(fund, stocks)
            if stocks == 48:
                _with_age(fund, whole)


if __name__ == "__main__":
    main()
