"""A five-year rules fund beside backtrader, and how its time and memory grow with days and stocks."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.setting import REPEATS, Measure, against, in_turn, made_up_fund, middle, timed
from paperfund.site.cache import CACHE_FOLDER
from tests.support.funds import Fund, trading_days
from tests.support.shared import FOLDER

_FIRST, _LAST = "2020-01-02", "2024-12-31"
_DAYS = trading_days(_FIRST, _LAST)
_NEXT_DAYS = trading_days("2025-01-06", "2025-01-08")
_PUBLISHING = {"site": "public", "letter": True}


def _fund(folder: Path) -> tuple[Fund, Path]:
    """On the real market data that the tests use, if it is there."""
    if not (real := FOLDER / "market").is_dir():
        print("48 made-up stocks, with news and filings")
        return made_up_fund(folder, 48, "2019-01-02", "2025-01-31", desk={"memory": True}), folder / "data"
    tickers = sorted(path.stem for path in (real / "prices").glob("*.csv") if path.stem != "SPY")
    print(f"{len(tickers)} real stocks, with their news and filings")
    return Fund(folder, fund={"universe": tickers}, data={"path": str(real)}, desk={"memory": True}), real


def _backtest(fund: Fund, first: str, name: str) -> Measure:
    return timed("backtest", "--from", first, "--to", _LAST, "--fund", fund.folder, "--out", fund.folder / name)


def _ratio(what: str, ours: float, theirs: float, most: float) -> None:
    verdict = against(ours / theirs <= most, f"at most {most}")
    print(f"  {what}: {ours:.1f} over {theirs:.1f}, or {ours / theirs:.2f}", verdict, flush=True)


def _five_years(fund: Fund, data: Path) -> None:
    old, young = fund.folder / "old", fund.folder / "young"
    _backtest(fund, _LAST, "first")  # so that no timed command has to compile its modules
    whole = _backtest(fund, _FIRST, "old")
    peer = middle([timed(data / "prices", _FIRST, _LAST, module="benchmarks.peer") for _ in range(REPEATS)]).seconds
    pace = peer / whole.seconds
    print(
        f"  {len(_DAYS):,} days in {whole.seconds:.1f} s, and backtrader in {peer:.1f} s: {pace:.2f} of its pace",
        against(pace >= 0.35, "0.35, on the way to 0.5"),
    )
    _ratio("verify, over the backtest", timed("verify", "--fund", old).seconds, whole.seconds, 0.25)
    tenth = _backtest(fund, _DAYS[-len(_DAYS) // 10], "tenth")
    _ratio("ten times the days, seconds", whole.seconds, tenth.seconds, 10)
    _ratio("ten times the days, megabytes", whole.megabytes, tenth.megabytes, 1.5)

    fund.configure(publish=_PUBLISHING)
    _backtest(fund, _DAYS[-21], "young")
    for name in ("old", "tenth"):
        shutil.copy(young / "fund.toml", fund.folder / name)
    for name in ("old", "tenth", "young"):
        timed("run", "--date", "2025-01-03", "--fund", fund.folder / name)  # writes the letters, and the first site
        shutil.rmtree(fund.folder / name / CACHE_FOLDER)  # a runner has none
    sites = [
        timed("site", "--fund", fund.folder / name, "--out", fund.folder / f"{name}-site") for name in ("old", "tenth")
    ]
    _ratio("the site from nothing, over backtrader", sites[0].seconds, peer, 0.5)
    _ratio("  ten times its days, megabytes", sites[0].megabytes, sites[1].megabytes, 1.5)
    for folder in (old, young):
        timed("site", "--fund", folder)  # fills the cache again
    runs = ([("run", "--date", day, "--fund", folder) for day in _NEXT_DAYS] for folder in (old, young))
    _ratio("a day with its site, at five years over a month", *in_turn(*runs), 1.3)

    print(f"  at five years the database is {(old / 'fund.db').stat().st_size / 1e6:.0f} MB, and these take:")
    backup, copy = fund.folder / "backup", fund.folder / "copy"
    for command in (["status"], ["show"], ["score"], ["export"], ["verify", old / "public"], ["backup", backup]):
        print(f"    {timed(*command, '--fund', old).seconds:5.1f} s  {command[0]}{' SITE' * (command[0] == 'verify')}")
    print(f"    {timed('restore', backup, '--fund', copy).seconds:5.1f} s  restore", flush=True)


def _more_stocks(scratch: Path) -> None:
    funds = [made_up_fund(scratch / str(stocks), stocks, "2023-01-03", _LAST) for stocks in (480, 48)]
    print("a year of made-up stocks, with news and filings")
    _ratio("480 stocks over 48, seconds", *(_backtest(fund, "2024-01-02", "out").seconds for fund in funds), 10)


def main() -> None:
    with TemporaryDirectory() as scratch:
        _five_years(*_fund(Path(scratch, "fund")))
        _more_stocks(Path(scratch))


if __name__ == "__main__":
    main()
