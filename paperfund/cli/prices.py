"""`paperfund prices`."""

import csv
import sys
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer

from paperfund.cli.options import Json
from paperfund.cli.output.terminal import complain, note, print_json
from paperfund.fund.errors import BadInput
from paperfund.fund.market_data import Bar

_FIELDS = ("date", "open", "high", "low", "close", "volume", "dividend", "split")


def prices(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Daily prices, as CSV or JSON.")],
    ticker: Annotated[str | None, typer.Option(metavar="T", help="Which one, if the file holds several.")] = None,
    as_json: Json = False,
) -> None:
    """Show a price file as it is understood, with what was assumed and what looks wrong."""
    from paperfund.market.checks.bars import flags_in
    from paperfund.market.files.prices import PriceFile, symbol

    found = PriceFile(file)
    if not ticker and len(found.tickers) > 1:
        first = ", ".join(found.tickers[:10])
        raise BadInput(
            f"{file} has prices for {len(found.tickers)} tickers, among them {first}. Pick one with --ticker."
        )
    ticker = symbol(ticker or next(iter(found.tickers), file.stem))
    history = found.history(ticker)
    if not history.bars:
        raise BadInput(f"{file} has no row with a close. Add one for each trading day.")
    rows, flags = map(_row, history.bars), flags_in(history.bars)
    if as_json:
        print_json({"ticker": ticker, "bars": list(rows), "assumed": history.notes, "flags": list(map(asdict, flags))})
    else:
        writer = csv.DictWriter(sys.stdout, _FIELDS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    sys.stdout.flush()  # so that the notes come last where both streams go to one place
    for assumption in history.notes:
        note(assumption)
    for flag in flags:
        complain(f"Flagged: {flag.ticker}: {flag.problem}. {flag.cure}")


def _row(bar: Bar) -> dict[str, object]:
    cells = (bar.day, bar.open, bar.high, bar.low, bar.close, bar.volume, bar.dividend, bar.split)
    return {
        name: f"{cell.normalize():f}" if isinstance(cell, Decimal) else cell
        for name, cell in zip(_FIELDS, cells, strict=True)
    }
