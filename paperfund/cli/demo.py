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

_RULES = "This is simulated, and no model took part: fixed rules made every decision."
_RECORDED = (
    "This is a recording: Claude wrote these replies to the fund's prompts, and no model was called just now. "
    "The fact check, the limits and the book ran for real. Its cost was not measured."
)


def demo(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to put it.", show_default="demo, or demo-recorded")
    ] = None,
    recorded: Annotated[bool, typer.Option("--recorded", help="Play back a fortnight of a model's replies.")] = False,
    as_json: Json = False,
) -> None:
    """Watch a fund trade through 2022 on bundled real prices. Needs no key and no network."""
    from paperfund.ops.demo import prepare_demo, prepare_recorded_demo

    out = out or Path("demo-recorded" if recorded else "demo")
    test = prepare_recorded_demo(out) if recorded else prepare_demo(out)
    again = command(f"demo{' --recorded' * recorded} --out {shlex.quote(str(out))}", HERE)
    finish_backtest(test, again, as_json, is_paid=False)
    if not as_json:
        say(f"\n{_RECORDED if recorded else _RULES}")
        say("Its benchmark, BASKET, holds the same 20 stocks in equal parts.")
        _say_how_to_reach_the_command()
        say("\nTry next", "bold")
        say(f"  {command(f'show {test.days[0]}', out)}   # one day's meeting")
        say(f"  {command('score', out)}   # was it luck?")
        say(f"  {command('verify', out)}   # replay every day")
        if not recorded:
            say("  paperfund demo --recorded   # a fortnight as a model ran it")
        say("  paperfund init my-fund --tickers AAPL,MSFT,JPM,XOM,JNJ   # your own, run by a model")


def _say_how_to_reach_the_command() -> None:
    """`make demo` runs in a virtual environment that the user's shell has not entered."""
    script = Path(sys.prefix, "bin", "activate")
    if script.is_file() and not shutil.which("paperfund"):
        shown = script.relative_to(Path.cwd()) if script.is_relative_to(Path.cwd()) else script
        say(f"\nTo put paperfund on your path: source {shlex.quote(str(shown))}")
