"""Options that several commands share, and their parsing."""

from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import typer

from paperfund.fund.errors import BadInput

Fund = Annotated[Path, typer.Option("--fund", metavar="DIR", help="The fund's folder.", show_default="this one")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

HERE = Path()


def fund_if_any(fund: Path) -> Path | None:
    """A folder that was named must hold a fund; the current one need not."""
    return fund if fund != HERE or (fund / "fund.toml").is_file() else None


def parse_day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BadInput(f"{text!r} is not a date. Write it as YYYY-MM-DD, such as 2024-06-07.") from None


def parse_budget(dollars: float) -> Decimal:
    if not 0 <= dollars < 1e12:
        raise BadInput(f"--budget {dollars} is not an amount. Give dollars, such as --budget 5.")
    return Decimal(str(dollars))


def without_values_for_flags(command: Any) -> Any:
    """Help would otherwise show "<bool>" beside a flag, as if it took a value."""
    for parameter in command.get_params(typer.Context(command)):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return command
