"""`paperfund property`."""

import re
from dataclasses import asdict
from typing import Annotated

import typer

from paperfund.cli.options import Json
from paperfund.cli.output.terminal import print_json, say, table
from paperfund.fund.errors import BadInput
from paperfund.fund.validation import explain, option

# Checks across fields name them as the agent's tool does, so here they are rewritten as options.
_FIELD = re.compile(r"^Value(?= is needed)|(?<=one of )value|(?<=, )(?:mortgage|rate|[a-z]+_[a-z]+)(?=[,.])")

properties = typer.Typer(no_args_is_help=True, help="Record the homes and rentals that you own, in US dollars.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="What you call it. Case does not matter.")]
Value = Annotated[str | None, typer.Option(metavar="AMOUNT", help="What it would sell for, such as 450k.")]
Mortgage = Annotated[str | None, typer.Option(metavar="AMOUNT", help="What is still owed on it.")]
Rate = Annotated[str | None, typer.Option("--rate", metavar="RATE", help="The mortgage's rate, such as 6.5%.")]
YearsLeft = Annotated[int | None, typer.Option(metavar="N", help="Years until the mortgage is paid off.")]
Rent = Annotated[str | None, typer.Option(metavar="AMOUNT", help="What it is let for a month, or would be.")]
Holding = Annotated[str | None, typer.Option(metavar="NAME", help="Its name in your portfolio, if it is there too.")]
Liability = Annotated[str | None, typer.Option(metavar="NAME", help="Its mortgage's name in your portfolio.")]


@properties.command("add", help="Record a property. Only --value is needed.")
@properties.command("change", help="Change the figures that you give, and keep the rest.")
def _write(
    context: typer.Context,
    name: Name,
    value: Value = None,
    mortgage: Mortgage = None,
    rate: Rate = None,
    years_left: YearsLeft = None,
    monthly_rent: Rent = None,
    linked_holding: Holding = None,
    linked_liability: Liability = None,
) -> None:
    _make(action=context.info_name, **context.params)


@properties.command("list")
def _list(as_json: Json = False) -> None:
    """Show your properties."""
    from paperfund.household.properties import format_detail
    from paperfund.stores.private.database import open_private, private_path

    with open_private(private_path()) as private:
        records = private.properties.all()
    if as_json:
        print_json([asdict(record) | {"equity": record.equity} for record in records])
    elif not records:
        say("No property is recorded. Add one with `paperfund property add Home --value 450k`.")
    else:
        details = ("value", "mortgage", "equity", "rate", "years_left", "monthly_rent")
        rows = ([record.name, *(format_detail(record, detail) for detail in details)] for record in records)
        table(["Property", ">Value", ">Mortgage", ">Equity", ">Rate", ">Years left", ">Monthly rent"], rows)
        for record in records:
            for part, link in (("", record.linked_holding), ("'s mortgage", record.linked_liability)):
                if link:
                    say(f'{record.name}{part} is "{link}" in your portfolio.')


@properties.command("remove")
def _remove(name: Name) -> None:
    """Remove a property, and show what was recorded of it."""
    _make(action="remove", name=name)


def _make(**fields: object) -> None:
    from pydantic import ValidationError

    from paperfund.household.properties import PropertyChange, apply
    from paperfund.stores.private.database import open_private, private_path

    try:
        change = PropertyChange.model_validate(fields)
    except ValidationError as invalid:
        problems = explain(invalid.errors(), lambda field: "The name" if "name" in field else option(field))
        problems = _FIELD.sub(lambda field: option([field[0].lower()]), problems)
        raise BadInput(f"Nothing was changed. {problems}") from None
    with open_private(private_path()) as private:
        say(apply(change, private.properties))
