"""Prints what a role wrote: its view, marked as opinion, and the evidence beneath."""

from paperfund.cli.terminal import paragraph, spaced, text
from paperfund.fund.decisions import Passage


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
