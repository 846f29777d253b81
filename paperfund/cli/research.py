"""`paperfund research`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from paperfund.cli.options import HERE, Fund, fund_if_any, parse_budget, parse_day
from paperfund.cli.output.terminal import note, plural, print_passage, say
from paperfund.fund.errors import BadInput
from paperfund.fund.mandate import TICKER_PATTERN


def research(
    ticker: Annotated[str, typer.Argument(help="The stock, as in NVDA.")],
    day: Annotated[
        str | None, typer.Option("--date", metavar="D", help="As of this close.", show_default="the latest")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Its folder.", show_default="research/TICKER-DATE")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="M", help='"rules" makes a fact sheet.', show_default="the fund's")
    ] = None,
    budget: Annotated[float, typer.Option(metavar="N", help="The most to spend, in dollars.")] = 1,
    fund: Fund = HERE,
) -> None:
    """Write a report on one stock, with every figure and quotation linked to its source."""
    from paperfund.desk.research import MOST_CALLS
    from paperfund.graph.research import open_research
    from paperfund.site.research import write_report

    if not re.fullmatch(TICKER_PATTERN, ticker := ticker.strip().upper()):
        raise BadInput(f"{ticker[:30]!r} is not a ticker. Write it like NVDA or BRK-B.")
    when, cap = parse_day(day) if day else None, parse_budget(budget)
    note(f"Reading the prices, news and filings of {ticker}.")
    with open_research(ticker, fund_if_any(fund), when, model, cap) as work:
        dossier = work.dossier
        folder = out or Path("research", f"{ticker}-{dossier.briefing.day}")
        folder.mkdir(parents=True, exist_ok=True)  # before anything is spent
        if work.gateway:
            estimate = work.estimate_micros() / 1e6
            note(f"Estimated cost: about ${estimate:,.2f}. It stops at ${cap:,.2f} or {MOST_CALLS} calls.")
        report = work.write(lambda role: note(f"Asking the {'auditor' if role == 'audit' else role}."))
        page, markdown = write_report(report, dossier, folder)
        spent = work.spent_micros() / 1e6
    for warning in dict.fromkeys(dossier.warnings):
        say(warning, "yellow")
    if not dossier.quarters:
        say("No quarterly figures were found. Set SEC_CONTACT for the SEC's, or add fundamentals.csv.", "yellow")
    if report.conclusion:
        print_passage(report.conclusion.passage, indent=0)
        withheld = sum(bool(passage.withheld) for passage in report.passages)
        say(f"It cost ${spent:.4f}, and the fact check withheld {plural(withheld, 'text')}.", "dim")
    else:
        say("This is a fact sheet. For an argued report, pass --model provider/model.", "dim")
    say(f"Open {page} in a browser, or read {markdown}.")
