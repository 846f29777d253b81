"""Questions on a file of 5,000 activities. The keyword router answers, so no model's time is in it."""

import json
import random
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.setting import REPEATS, against
from tests.support.funds import Fund, trading_days, wandering

_ACTIVITIES, _SYMBOLS, _FIRST, _LAST = 5000, 50, "2019-07-01", "2024-06-28"
_QUESTIONS = (
    "What is my portfolio worth?",
    "What do I hold?",
    "How am I doing overall?",
    "How did I do in 2022?",
    "Am I too concentrated?",
    "What were my dividends this year?",
    "How much have I paid in fees?",
    "What is the price of S007?",
)
# A new process, so that nothing is imported or read before its clock starts.
_ASKER = """
import json, sys, time
from datetime import datetime
from pathlib import Path
folder, now, questions = Path(sys.argv[1]), datetime.fromisoformat(sys.argv[2]), sys.argv[3:]
marks = [time.perf_counter()]
from paperfund.cli.main import tune_garbage_collection
tune_garbage_collection()  # as every command does
from paperfund.ask.setup import Options, open_agent
marks.append(time.perf_counter())
from paperfund.ask.topics import PortfolioOptions
options = Options(portfolio=PortfolioOptions([str(folder / "export.json")], folder / "data"))
with open_agent(options, lambda: now) as agent:
    for question in questions:
        answer = agent.ask(question)
        marks.append(time.perf_counter())
        assert answer.status == "answered" and answer.citations, answer
print(json.dumps([later - earlier for earlier, later in zip(marks, marks[1:])]))
"""


def write_portfolio(folder: Path) -> None:
    """Five years of daily prices. One symbol in five is in euros, so that rates are read too."""
    dice, days = random.Random(0), trading_days(_FIRST, _LAST)
    prices = {f"S{number:03}": wandering(number, days, drift=1.0003, splits=0) for number in range(_SYMBOLS)}
    fund = Fund(folder, prices, {symbol: f"Sector {chr(65 + n % 11)}" for n, symbol in enumerate(prices)})
    held, activities = dict.fromkeys(prices, 0), []
    for day in sorted(dice.choices(days, k=_ACTIVITIES)):
        symbol, quantity = dice.choice(list(prices)), dice.randint(1, 20)
        kind = dice.choices(["BUY", "SELL", "DIVIDEND"], [6, 2, 2])[0] if held[symbol] > quantity else "BUY"
        held[symbol] += {"BUY": quantity, "SELL": -quantity, "DIVIDEND": 0}[kind]
        activities.append(
            {
                "accountId": dice.choice("abc"),
                "currency": "EUR" if symbol[-1] in "05" else "USD",
                "dataSource": "YAHOO",
                "date": f"{day}T12:00:00Z",
                "fee": 1,
                "quantity": quantity,
                "symbol": symbol,
                "type": kind,
                "unitPrice": 0.5 if kind == "DIVIDEND" else prices[symbol][day]["close"],
            }
        )
    accounts = [{"id": name, "name": f"Broker {name.upper()}", "currency": "USD", "balance": 1000} for name in "abc"]
    export = {"user": {"settings": {"currency": "USD"}}, "accounts": accounts, "activities": activities}
    fund.write("export.json", json.dumps(export))


def _seconds(folder: Path) -> list[float]:
    """For the imports, and then for each question."""
    command = [sys.executable, "-c", _ASKER, str(folder), f"{_LAST}T23:00:00+00:00", *_QUESTIONS]
    environment = {"PAPERFUND_HOME": str(folder / "home"), "PYTHONPATH": str(Path(__file__).parents[1])}
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, cwd=folder, env=environment).stdout)


def main() -> None:
    with TemporaryDirectory() as scratch:
        write_portfolio(Path(scratch))
        imports, first, *later = map(median, zip(*(_seconds(Path(scratch)) for _ in range(REPEATS)), strict=True))
    print(f"{_ACTIVITIES:,} activities in {_SYMBOLS} symbols, asked of the keyword router")
    print(f"  {imports:.2f} s  the imports, once a process")
    print(f"  {first:.2f} s  {_QUESTIONS[0]} With reading the file, prices and rates", against(first < 1, "under 1 s"))
    print(f"  {imports + first:.2f} s  those two together")
    for question, seconds in zip(_QUESTIONS[1:], later, strict=True):
        print(f"  {seconds:.2f} s  {question}", against(seconds < 1, "under 1 s"))


if __name__ == "__main__":
    main()
