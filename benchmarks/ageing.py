"""A day of a model's fund at five years, of a league of five, and with 5,000 memories. Replies are scripted."""

import random
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit

from benchmarks.day import full_reply
from benchmarks.setting import against, in_turn, made_up_fund, timed
from paperfund.fund.decisions.memories import Memory
from paperfund.stores.fund.record import read_record, write_record
from tests.support.desk_server import DeskServer
from tests.support.funds import Fund, trading_days

_FIRST, _MONTH_AGO, _LAST, _NEXT = "2020-01-02", "2024-12-02", "2024-12-31", "2025-01-02"
_NEXT_DAYS = trading_days("2025-01-06", "2025-01-08")
_MEMORIES = 5000


def _aged(fund: Fund, first: str, name: str) -> Path:
    """Memories are stored while it ages, and recalled only afterwards, which saves most of the time."""
    folder = fund.folder / name
    timed("backtest", "--from", first, "--to", _LAST, "--budget", 1000, "--fund", fund.folder, "--out", folder)
    for path in folder.rglob("fund.toml"):
        settings = tomlkit.parse(path.read_text())
        settings["desk"]["memory"] = True
        settings["publish"]["site"] = "public" if path.parent == folder else False
        path.write_text(tomlkit.dumps(settings))
    return folder


def _days(folder: Path) -> list[tuple[object, ...]]:
    return [("run", "--date", day, "--fund", folder) for day in _NEXT_DAYS]


def _first_day(folder: Path) -> float:
    """With no index or site yet, as on a runner."""
    return timed("run", "--date", _NEXT, "--fund", folder).seconds


def _with_memories(young: Path, folder: Path) -> Path:
    shutil.copytree(young, folder)
    dice, words = random.Random(0), Path(__file__).parents[1].joinpath("docs", "book.md").read_text().split()
    with write_record(folder) as record:
        day = record.runs.recent(1)[0].day
        count = _MEMORIES - len(record.memories.all())
        texts = [f"S{number % 48:03} {' '.join(dice.choices(words, k=60))}" for number in range(count)]
        record.memories.add(str(day), [Memory("decision", day, text, text[:4]) for text in texts])
    return folder


def main() -> None:
    with TemporaryDirectory() as scratch, DeskServer() as server:
        server.reply = lambda request: server.requests.clear() or full_reply(server, request)
        fund = made_up_fund(Path(scratch), 48, "2019-01-02", "2025-01-31", models=server.models())
        old, young = _aged(fund, _FIRST, "old"), _aged(fund, _MONTH_AGO, "young")
        remembering = _with_memories(young, fund.folder / "remembering")
        fund.configure(league={f"m{number}": {} for number in range(4)})  # and the rules
        funds = {"a month": young, "five years": old, f"{_MEMORIES:,} memories": remembering}
        funds["a league of five"] = _aged(fund, _MONTH_AGO, "league-of-five")

        cold, warm = [_first_day(folder) for folder in funds.values()], in_turn(*map(_days, funds.values()))
        print("a day with its site, with replies that take no time")
        for name, first, later in zip(funds, cold, warm, strict=True):
            print(f"  {name}: {later:.1f} s, or {first:.1f} s with no index or site yet")
        print(f"  five years over a month: {warm[1] / warm[0]:.2f}", against(warm[1] / warm[0] <= 1.3, "at most 1.3"))
        with read_record(old) as record:
            count = len(record.memories.all())
        print(f"  at five years it has {count:,} memories, and {(old / 'fund.db').stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
