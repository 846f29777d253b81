"""The grounding gate as a command."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from paperfund.cli.options import Json
from paperfund.cli.terminal import plural, print_json, say, spaced
from paperfund.fund.errors import BadInput

if TYPE_CHECKING:
    from paperfund.guardrails.grounding.verdicts import Verdict


def check(
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help='The text, or "-" for standard input.')] = None,
    facts: Annotated[Path | None, typer.Option(metavar="FILE", help="Facts, as a JSON list or JSON lines.")] = None,
    cases: Annotated[Path | None, typer.Option(metavar="FILE", help="JSON lines of {id, facts, text}.")] = None,
    currency: Annotated[str, typer.Option(metavar="CODE", help="The currency of the facts.")] = "USD",
    as_json: Json = False,
) -> None:
    """Check any text against your own facts. Exit 1 if a claim is unsupported."""
    from paperfund.guardrails.grounding import public
    from paperfund.guardrails.grounding.gate import MAX_LENGTH

    if cases and not facts and text is None:
        for line in _judged(cases, currency):
            print(json.dumps(line))
        return
    if not facts or text is None or cases:
        raise BadInput("Give either --facts FILE and a text, or --cases FILE alone.")
    given = [fact for value in _json_values(facts) for fact in _facts_in(value)]
    verdict = public.check(sys.stdin.read(MAX_LENGTH + 1) if text == "-" else text, given, currency=currency)
    if as_json:
        print_json(_as_json(verdict) | {"text": verdict.text, "citations": list(map(asdict, verdict.citations))})
    elif verdict.supported:
        say(f"Supported, with {plural(len(verdict.citations), 'figure')} checked.", "green")
    else:
        say("Unsupported.", "bold red")
        for problem in verdict.problems:
            words = " ".join(verdict.text[problem.start : problem.end].split())
            say(f"  “{words}” ({spaced(problem.kind)}): {problem.message}")
    if not verdict.supported:
        raise typer.Exit(1)


def _judged(path: Path, currency: str) -> list[dict[str, Any]]:
    from paperfund.guardrails.grounding.gate import Gate
    from paperfund.guardrails.grounding.public import read_facts

    lines = []
    cases = (case for value in _json_values(path) for case in (value if isinstance(value, list) else [value]))
    for number, case in enumerate(cases, start=1):
        if not (isinstance(case, dict) and isinstance(case.get("text"), str) and isinstance(case.get("facts"), list)):
            raise BadInput(f'{path}, case {number}, needs a "text" and a list of "facts". Mend that line.')
        try:
            gate = Gate(read_facts(case["facts"]), currency=currency)
        except BadInput as error:
            raise BadInput(f"{path}, case {number}: {error}") from None
        lines.append({"id": case.get("id", number)} | _as_json(gate.check(case["text"])))
    return lines


def _json_values(path: Path) -> Iterator[Any]:
    """One value, or several in a row, however they are laid out."""
    from paperfund.market.files.records import read_text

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


def _as_json(verdict: "Verdict") -> dict[str, Any]:
    problems = [asdict(problem) | {"text": verdict.text[problem.start : problem.end]} for problem in verdict.problems]
    return {"supported": verdict.supported, "problems": problems}
