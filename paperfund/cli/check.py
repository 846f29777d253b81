"""`paperfund check`."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from paperfund.cli.options import HERE, FundOrLeague, Json, fund_if_any, parse_budget
from paperfund.cli.output.terminal import plural, print_json, say, spaced
from paperfund.fund.analysis.facts import Fact
from paperfund.fund.decisions.meeting import RULES
from paperfund.fund.errors import BadInput
from paperfund.guardrails.grounding.verdicts import MAX_LENGTH, Verdict

_DEFAULT_BUDGET = 1

Judge = Callable[[Sequence[str], Sequence[Fact]], Iterable[Verdict]]


class _Case(NamedTuple):
    id: object
    text: str
    facts: list[Fact]


def check(
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help='The text, or "-" for standard input.')] = None,
    facts: Annotated[Path | None, typer.Option(metavar="FILE", help="Facts, as a JSON list or JSON lines.")] = None,
    cases: Annotated[Path | None, typer.Option(metavar="FILE", help="JSON lines of {id, facts, text}.")] = None,
    currency: Annotated[str, typer.Option(metavar="CODE", help="The currency of the facts.")] = "USD",
    model: Annotated[
        str | None, typer.Option(metavar="M", help='Have "provider/model" audit the text. It costs money.')
    ] = None,
    budget: Annotated[
        float | None, typer.Option(metavar="N", help="Dollars for the model.", show_default=str(_DEFAULT_BUDGET))
    ] = None,
    fund: FundOrLeague = HERE,
    as_json: Json = False,
) -> None:
    """Check any text against your own facts. Exit 1 if a claim is unsupported."""
    from paperfund.guardrails.grounding.api import read_facts, require_short

    model = None if model == RULES else model
    if budget is not None and not model:
        raise BadInput("Nothing is spent without --model. Name a model, or leave out --budget.")
    if cases and not facts and text is None:
        read = _read_cases(cases)
        with _judge(model, budget, fund, currency) as judge:
            for known, alike in ((known, list(group)) for known, group in groupby(read, lambda case: case.facts)):
                for case, verdict in zip(alike, judge([case.text for case in alike], known), strict=True):
                    print(json.dumps({"id": case.id} | _as_json(verdict)))
        return
    if not facts or text is None or cases:
        raise BadInput("Give either --facts FILE and a text, or --cases FILE alone.")
    known = read_facts(fact for value in _json_values(facts) for fact in _facts_in(value))
    text = require_short(sys.stdin.read(MAX_LENGTH + 1) if text == "-" else text)
    with _judge(model, budget, fund, currency) as judge:
        (verdict,) = judge([text], known)
    if as_json:
        print_json(_as_json(verdict) | {"text": verdict.text, "citations": list(map(asdict, verdict.citations))})
    else:
        _print(verdict, model)
    if not verdict.supported:
        raise typer.Exit(1)


@contextmanager
def _judge(model: str | None, budget: float | None, fund: Path, currency: str) -> Iterator[Judge]:
    if model:
        from paperfund.evals.auditor import open_auditor
        from paperfund.evals.model import load_model

        dollars = parse_budget(_DEFAULT_BUDGET if budget is None else budget)
        with open_auditor(load_model(model, dollars, fund_if_any(fund)), currency) as auditor:
            yield auditor.verdicts
    else:
        from paperfund.guardrails.grounding.prose.checker import ProseChecker

        yield lambda texts, facts: map(ProseChecker(facts, currency=currency).check, texts)


def _print(verdict: Verdict, model: str | None) -> None:
    def quoted(start: int, end: int) -> str:
        return f"  “{' '.join(verdict.text[start:end].split())}”"

    figures = plural(len(verdict.citations), "figure")
    if not verdict.supported:
        say("Unsupported.", "bold red")
    elif model:
        say(f"Supported, as audited by {model}.", "green")
    elif verdict.unchecked:
        say(f"No problem was found, with {figures} checked.", "yellow")
    else:
        say(f"Supported, with {figures} checked.", "green")
    for problem in verdict.problems:
        say(f"{quoted(problem.start, problem.end)} ({spaced(problem.kind)}): {problem.message}")
    if verdict.unchecked:
        say(
            f"Left unchecked: {plural(len(verdict.unchecked), 'sentence')}. An auditor reads these: add --model.",
            "yellow",
        )
        for span in verdict.unchecked:
            say(quoted(*span))


def _read_cases(path: Path) -> list[_Case]:
    from paperfund.guardrails.grounding.api import read_facts

    read = []
    cases = (case for value in _json_values(path) for case in (value if isinstance(value, list) else [value]))
    for number, case in enumerate(cases, start=1):
        if not (isinstance(case, dict) and isinstance(case.get("text"), str) and isinstance(case.get("facts"), list)):
            raise BadInput(f'{path}, case {number}, needs a "text" and a list of "facts". Mend that line.')
        try:
            read.append(_Case(case.get("id", number), case["text"], read_facts(case["facts"])))
        except BadInput as error:
            raise BadInput(f"{path}, case {number}: {error}") from None
    return read


def _json_values(path: Path) -> Iterator[Any]:
    """One value, or several in a row, however they are laid out."""
    from paperfund.tabular.text import read_text

    text, decoder, position = read_text(path), json.JSONDecoder(), 0
    while (position := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{path} is not JSON: {error}. Mend that line.") from None
        yield value


def _facts_in(value: Any) -> list[Any]:
    inner = value.get("facts", value) if isinstance(value, dict) else value
    return inner if isinstance(inner, list) else [inner]


def _as_json(verdict: Verdict) -> dict[str, Any]:
    problems = [asdict(problem) | {"text": verdict.text[problem.start : problem.end]} for problem in verdict.problems]
    unchecked = [span._asdict() | {"text": verdict.text[span.start : span.end]} for span in verdict.unchecked]
    return {"supported": verdict.supported, "problems": problems, "unchecked": unchecked}
