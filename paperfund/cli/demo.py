"""`paperfund demo`."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from paperfund.cli.backtest import finish_backtest
from paperfund.cli.options import HERE, Json
from paperfund.cli.output.terminal import command, say


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to put the demo fund.")] = Path("demo"),
    as_json: Json = False,
) -> None:
    """Watch a fund trade through 2022 on bundled real prices. Needs no key and no network."""
    from paperfund.ops.demo import FIRST_DAY, prepare_demo

    finish_backtest(prepare_demo(out), command(f"demo --out {shlex.quote(str(out))}", HERE), as_json)
    if not as_json:
        say("\nThis is simulated, and no model took part: fixed rules made every decision.")
        say("Its benchmark, BASKET, holds the same 20 stocks in equal parts.")
        _say_how_to_reach_the_command()
        say("\nTry next", "bold")
        say(f"  {command(f'show {FIRST_DAY}', out)}   # one day's meeting")
        say(f"  {command('score', out)}   # was it luck?")
        say(f"  {command('verify', out)}   # replay the year")
        say("  paperfund init my-fund --tickers AAPL,MSFT,JPM,XOM,JNJ   # your own, run by a model")


def _say_how_to_reach_the_command() -> None:
    """`make demo` runs in a virtual environment that the user's shell has not entered."""
    script = Path(sys.prefix, "bin", "activate")
    if script.is_file() and not shutil.which("paperfund"):
        shown = script.relative_to(Path.cwd()) if script.is_relative_to(Path.cwd()) else script
        say(f"\nTo put paperfund on your path: source {shlex.quote(str(shown))}")
