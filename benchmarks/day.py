"""A model's day: its calls, their size, its wall time, and what it adds to the database. The replies are scripted."""

import shutil
import time
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.setting import REPEATS, against, made_up_fund, middle, timed
from tests.support.desk_server import DeskServer, argument, point, role_of, shortlist_of, target
from tests.support.funds import Fund
from tests.support.model_server import Reply, Request

_EARLIER, _DAY = ["2024-06-03", "2024-06-04"], "2024-06-05"
_OPINION = (
    "I think that the market is too gloomy about this one, and I expect patience to be rewarded in the end, if slowly."
)


def full_reply(server: DeskServer, request: Request) -> dict[str, Any]:
    """As many points, and as long, as the prompts allow."""
    if (role := role_of(request)) == "audit":
        return dict(server.usual(request))
    tickers = shortlist_of(request)
    if role == "manager":
        return dict(server.usual(request)) | {"targets": [target(ticker, 0.04) for ticker in tickers[:3]]}
    points = [
        point(t, f"{_OPINION} So says the {role} of {t}.", f"{t}.return_20d", f"{t}.rsi_14 > 0", f"{t}.drawdown")
        for t in tickers[: {"bull": 5, "bear": 7}.get(role, 6)]
    ]
    return {"summary": argument(f"{_OPINION} So says the {role}.", "FUND.cash_weight"), "points": points}


def _wall_time(fund: Fund, server: DeskServer, spare: Path) -> None:
    arrivals, measures = [], []

    def reply(request: Request) -> Reply:
        arrivals.append(time.monotonic())
        return Reply(full_reply(server, request), delay=5)

    server.reply = reply
    for _ in range(REPEATS):
        shutil.copy(spare, fund.folder / "fund.db")
        measures.append(timed("run", "--date", _DAY, "--fund", fund.folder))
    seconds = middle(measures).seconds
    depth = 1 + sum(later - earlier > 4 for earlier, later in pairwise(arrivals[-len(arrivals) // REPEATS :]))
    print(f"  calls deep: {depth}", against(depth == 5, "5"))
    print(
        f"  at 5 s a call, the whole command takes {seconds:.1f} s: {seconds / 25:.2f} times the waiting",
        against(seconds / 25 < 1.4, "under 1.4"),
    )


def main() -> None:
    for stocks in (10, 48, 500):
        with TemporaryDirectory() as scratch, DeskServer() as server:
            server.reply = lambda request: full_reply(server, request)
            folder, spare = Path(scratch, "fund"), Path(scratch, "spare.db")
            fund = made_up_fund(folder, stocks, "2023-05-01", _DAY, models=server.models(), desk={"memory": True})
            fund.run(*_EARLIER)
            shutil.copy(folder / "fund.db", spare)
            server.requests.clear()
            fund.run(_DAY)
            characters = sum(len(request.raw.decode()) for request in server.requests)
            stored = ((folder / "fund.db").stat().st_size - spare.stat().st_size) / 1000
            print(
                f"{stocks} stocks: {len(server.requests)} calls, {characters:,} characters, {stored:.0f} kB stored",
                against(len(server.requests) == 7 and characters < 120_000, "7 calls and under 120,000"),
            )
            if stocks == 48:
                _wall_time(fund, server, spare)


if __name__ == "__main__":
    main()
