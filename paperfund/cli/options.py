"""Options that several commands share, and their parsing."""

from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from paperfund.cli.output.terminal import note
from paperfund.fund.errors import BadInput


def _one_fund(folder: Path) -> Path:
    from paperfund.settings.league import require_one_fund

    require_one_fund(folder)
    return _fund_or_league(folder)


def _fund_or_league(folder: Path) -> Path:
    from paperfund.settings.league import current_members, home_of, require_known_member

    require_known_member(folder)
    if current_members(home_of(folder)):
        from paperfund.ops.carry_over import carry_over

        if heir := carry_over(folder):
            note(f"The fund's record so far was copied to the member {heir}, and goes on there.")
    return folder


_fund_option = partial(typer.Option, "--fund", metavar="DIR", show_default="this one")
Fund = Annotated[Path, _fund_option(help="The fund's folder.", callback=_one_fund)]
FundOrLeague = Annotated[Path, _fund_option(help="The folder of the fund or league.", callback=_fund_or_league)]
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
