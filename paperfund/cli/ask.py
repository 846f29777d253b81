"""`paperfund ask`, and the options that it shares with `serve`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from paperfund.cli.options import HERE, Fund, Json, fund_if_any
from paperfund.cli.output.terminal import complain, note, paragraph, plural, print_json, say, table, text
from paperfund.cli.portfolio import BaseCurrency, DateOrder, PricesFolder, WithoutPrices
from paperfund.fund.decisions.meeting import byline
from paperfund.fund.errors import FundError

if TYPE_CHECKING:
    from paperfund.ask.agent import Agent
    from paperfund.ask.answers import Answer, Proposal

Portfolio = Annotated[
    list[str] | None,
    typer.Option("--portfolio", metavar="FILE_OR_URL", help="Your own file or Ghostfolio, not the fund. Repeat it."),
]
Model = Annotated[
    str | None, typer.Option("--model", metavar="M", help='"provider/model", or "rules".', show_default="the fund's")
]
AllowWrites = Annotated[
    bool, typer.Option("--allow-writes", help="Let it propose an activity or a property, for you to confirm.")
]
AllowTraces = Annotated[bool, typer.Option("--allow-traces", help="Trace questions on your own money too.")]


def ask(
    question: Annotated[str | None, typer.Argument(metavar="[QUESTION]", help="Leave it out to converse.")] = None,
    portfolio: Portfolio = None,
    prices: PricesFolder = None,
    no_prices: WithoutPrices = False,
    currency: BaseCurrency = None,
    date_order: DateOrder = None,
    model: Model = None,
    allow_writes: AllowWrites = False,
    allow_traces: AllowTraces = False,
    conversation: Annotated[str | None, typer.Option(metavar="ID", help="Go on with an earlier one.")] = None,
    with_sources: Annotated[bool, typer.Option("--sources", help="List the fact behind each figure.")] = False,
    with_assumptions: Annotated[bool, typer.Option("--assumptions", help="List what a calculator assumed.")] = False,
    fund: Fund = HERE,
    as_json: Json = False,
) -> None:
    """Ask about the fund, your own portfolio, or your plans. Every figure in the answer is checked."""
    from paperfund.ask.setup import Options, open_agent
    from paperfund.ask.topics import PortfolioOptions

    own = PortfolioOptions(portfolio or (), prices, no_prices, currency, date_order)
    options = Options(fund_if_any(fund), own, model, allow_writes, allow_traces)
    with open_agent(options) as agent:
        for asked in [question] if question is not None else _typed(agent):
            try:
                answer = agent.ask(asked, conversation)
                conversation = answer.conversation
                _print(answer, as_json, with_sources, with_assumptions)
                if answer.proposal:
                    _confirm(agent, answer.proposal)
            except FundError as error:
                if question is not None:
                    raise
                complain(str(error))
    if question is not None and not answer.text:
        raise typer.Exit(1)


def _typed(agent: "Agent") -> Iterator[str]:
    if sys.stdin.isatty():
        note(f"Ask about {agent.subject}. End with an empty line.")
    while line := _read("> ").strip():
        yield line


def _read(prompt: str) -> str:
    if sys.stdin.isatty():
        print(f"\n{prompt}", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline()


def _confirm(agent: "Agent", proposal: "Proposal") -> None:
    note(proposal.description)
    typed = _read("Type yes to do exactly this: ").strip().lower()
    note(agent.confirm(proposal.id, confirmed=typed == "yes"))


def _print(answer: "Answer", as_json: bool, with_sources: bool, with_assumptions: bool) -> None:
    from paperfund.cli.output.worksheets import print_worksheet

    if as_json:
        print_json(answer.model_dump(mode="json"))
        return
    if answer.reading:
        say(answer.reading, "dim")
    for each in answer.paragraphs:
        words = text(each.text)
        for span in (span for span in each.spans if span.end - span.start < 30):
            words.stylize("bold", span.start, span.end)
        paragraph(words, indent=0)
    for warning in answer.warnings:
        paragraph(text(warning, "yellow"), indent=0)
    if answer.suggestions:
        say("You could ask:" + "".join(f"\n  {question}" for question in answer.suggestions))
    for sheet in answer.worksheets if with_assumptions else ():
        print_worksheet(sheet)
    if answer.worksheets and not with_assumptions:
        count = sum(len(sheet.assumptions) for sheet in answer.worksheets)
        say(f"It rests on {plural(count, 'assumption')}, which --assumptions lists.", "dim")
    say()
    _print_provenance(answer, with_sources)


def _print_provenance(answer: "Answer", with_sources: bool) -> None:
    if with_sources and answer.citations:
        table(("Fact", "Value", "Date", "Source"), ((c.id, c.shown[:40], c.as_of, c.source) for c in answer.citations))
    elif answer.citations:
        dates = {cited.source: cited.as_of for cited in sorted(answer.citations, key=lambda cited: cited.as_of)}
        paragraph(text("From " + "; ".join(f"{source}, {day}" for source, day in dates.items()) + ".", "dim"), indent=0)
    tokens = plural(answer.input_tokens + answer.output_tokens, "token")
    facts = [
        *[f"Confidence {answer.confidence:.2f}"] * bool(answer.confidence),
        ", ".join(dict.fromkeys(use.name for use in answer.tools)) or "no tool",
        byline(answer.model),
        *([tokens, f"${answer.cost:.4f}"] if answer.input_tokens or answer.cost else []),
        f"{answer.seconds:.1f} s",
    ]
    say(" · ".join(facts), "dim")
    say(f"{answer.disclaimer} Trace {answer.trace_id}", "dim")
