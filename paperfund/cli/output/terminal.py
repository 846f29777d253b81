"""Printing. Results go to standard output and all else to standard error; no text is ever read as markup."""

import json
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from paperfund.fund.decisions.meeting import Passage
from paperfund.fund.errors import BadInput, FundError
from paperfund.fund.money import Cents, from_cents, show_money
from paperfund.gateway.errors import ModelError, ModelSetupError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_WIDTH = 100
_BadPath = FileExistsError | FileNotFoundError | IsADirectoryError | NotADirectoryError


def console(*, stderr: bool = False) -> Console:
    plain = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    plain.width = min(plain.width, _WIDTH) if plain.is_terminal else _WIDTH
    return plain


def text(words: str, style: str = "") -> Text:
    return Text(_CONTROL.sub("", words), style)


def say(words: str = "", style: str = "") -> None:
    """One line, which the terminal wraps, so that commands can be copied and logs searched."""
    console().print(text(words, style), soft_wrap=True)


def paragraph(content: Text, indent: int = 2) -> None:
    screen = console()
    for line in content.wrap(screen, screen.width - indent):
        line.rstrip()
        screen.print(Text(" " * indent) + line, soft_wrap=True)


def note(words: str) -> None:
    console(stderr=True).print(text(words, "dim"), soft_wrap=True)


def complain(words: str) -> None:
    console(stderr=True).print(text(words, "red"), soft_wrap=True)


def explain(error: Exception) -> str:
    if isinstance(error, FundError | ModelError | ModelSetupError):
        return str(error)
    if isinstance(error, _BadPath):
        return f"{error.filename} cannot be used there: {error.strerror}. Check the path."
    if isinstance(error, OSError):
        return f"Could not use {error.filename or 'a file'}: {error.strerror}. Check permissions and free space."
    return f"An unexpected {type(error).__name__} stopped the command. Run it again with --debug to see where."


def is_bad_input(error: Exception) -> bool:
    return isinstance(error, BadInput | ModelSetupError | _BadPath)


def print_json(value: object) -> None:
    json.dump(value, sys.stdout, indent=2, default=str)
    print()


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A heading that starts with ">" is right-aligned."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")
    for heading in headings:
        grid.add_column(
            text(heading.lstrip(">")), justify="right" if heading.startswith(">") else "left", overflow="fold"
        )
    for row in rows:
        grid.add_row(*(text(str(cell)) for cell in row))
    console().print(Padding(grid, (0, 0, 0, 2), expand=False))


def money(cents: Cents, currency: str) -> str:
    return show_money(from_cents(cents), currency)


def spaced(name: str) -> str:
    return name.replace("_", " ")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def command(words: str, fund: Path) -> str:
    """A command that works as printed, from the folder that the user is in."""
    return f"paperfund {words}" + ("" if fund == Path() else f" --fund {shlex.quote(str(fund))}")


def print_passage(passage: Passage, lead: str = "", style: str = "", indent: int = 2) -> None:
    line = text("") + text(lead, style)
    evidence = [sentence.text for sentence in passage.sentences().values()]
    if passage.withheld:
        line += text(f"[withheld: {spaced(', '.join(passage.withheld))}]", "yellow")
    elif passage.view:
        line += text("Opinion: ", "dim") + text(passage.view, "italic")
    elif len(evidence) > 1 and lead:
        line.rstrip()
    else:
        line, evidence = line + text(passage.text), []
    paragraph(line, indent)
    for sentence in evidence:
        paragraph(text(sentence), indent + 4)
