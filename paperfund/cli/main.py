"""The `paperfund` command."""

import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any, cast

import typer

from paperfund.cli.ask import ask
from paperfund.cli.backtest import backtest
from paperfund.cli.backup import backup, restore
from paperfund.cli.check import check
from paperfund.cli.costs import costs
from paperfund.cli.demo import demo
from paperfund.cli.doctor import doctor
from paperfund.cli.eval import evaluate
from paperfund.cli.experiment import experiment
from paperfund.cli.export import export
from paperfund.cli.halt import halt, unhalt
from paperfund.cli.init import InitCommand, init
from paperfund.cli.league import league
from paperfund.cli.letter import letter
from paperfund.cli.options import without_values_for_flags
from paperfund.cli.output.terminal import complain, explain, is_bad_input
from paperfund.cli.plan import plan
from paperfund.cli.portfolio import portfolio
from paperfund.cli.prices import prices
from paperfund.cli.property import properties
from paperfund.cli.pull import pull, push
from paperfund.cli.recall import recall
from paperfund.cli.research import research
from paperfund.cli.run import resume, run
from paperfund.cli.schedule import schedule
from paperfund.cli.score import score
from paperfund.cli.serve import mcp, serve
from paperfund.cli.show import show
from paperfund.cli.site import site
from paperfund.cli.status import status
from paperfund.cli.verify import verify

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

for panel, commands in {
    "Start": (demo, init, doctor),
    "Run": (run, resume, backtest, schedule, halt, unhalt, pull, push),
    "Read": (status, league, show, recall, costs, score, export, prices),
    "Ask": (ask, serve, mcp, portfolio),
    "Research": (research, experiment),
    "Publish": (site, letter),
    "Audit": (verify, check, evaluate, backup, restore),
}.items():
    for command in commands:
        name = "eval" if command is evaluate else None
        app.command(name, rich_help_panel=panel, cls=InitCommand if command is init else None)(command)
app.add_typer(plan, name="plan", rich_help_panel="Ask")
app.add_typer(properties, name="property", rich_help_panel="Ask")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"paperfund {version('paperfund')}")
        raise typer.Exit


@app.callback()
def _paperfund(
    debug: Annotated[bool, typer.Option("--debug", help="Show tracebacks. It can go anywhere.")] = False,
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_print_version)] = False,
) -> None:
    """A paper-trading fund that language models run and that anyone can audit. Start with `paperfund demo`."""


@cache
def _parser() -> Callable[..., object]:
    group: Any = typer.main.get_command(app)
    for command in (group, *group.commands.values(), *group.commands["property"].commands.values()):
        without_values_for_flags(command)
    return cast(Callable[..., object], group)


def tune_garbage_collection() -> None:
    """The libraries load millions of long-lived objects, and scanning them often takes a fifth of the run time."""
    gc.set_threshold(100_000, 20, 100)
    atexit.register(gc.freeze)  # skips freeing them one by one at exit, which takes seconds


def main(arguments: Sequence[str] | None = None) -> None:
    given = list(sys.argv[1:] if arguments is None else arguments)
    tune_garbage_collection()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # cron's locale may be plain ASCII
    debug = "--debug" in given
    if debug:
        logging.basicConfig()
        logging.getLogger("paperfund").setLevel(logging.DEBUG)
    try:
        _parser()([argument for argument in given if argument != "--debug"], prog_name="paperfund")
    except BrokenPipeError:  # as in `paperfund export | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if debug:
            logging.getLogger("paperfund").exception("The command failed.")
        complain(explain(error))
        sys.exit(2 if is_bad_input(error) else 1)
