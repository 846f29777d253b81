"""`paperfund verify`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paperfund.cli.options import HERE, FundOrLeague, Json
from paperfund.cli.output.terminal import money, plural, print_json, say
from paperfund.fund.errors import FundError

if TYPE_CHECKING:
    from paperfund.audit.checker import RunningTotals, Verification

Site = Annotated[str | None, typer.Argument(metavar="[SITE]", help="A site's address or folder. It needs no fund.")]
Roots = Annotated[
    Path | None,
    typer.Option(metavar="PEM", help="The certificates that timestamps must lead to.", show_default="Sigstore's"),
]


def verify(site: Site = None, timestamp_roots: Roots = None, fund: FundOrLeague = HERE, as_json: Json = False) -> None:
    """Check the chain and the timestamps, and replay every run. Needs no key or price file."""
    result, summary = _of_site(site, timestamp_roots) if site else (_of_folder(fund, timestamp_roots), None)
    if as_json:
        print_json({"ok": not result.problem} | asdict(result))
    if result.problem:
        raise FundError(f"{result.problem} {result.cure}".strip())
    if not as_json:
        _report(result, summary)
        if site and result.members:
            say("The front page agrees, in its headline and in each member's return, worst fall and verdict.")


def _of_site(address: str, roots: Path | None) -> "tuple[Verification, RunningTotals | None]":
    from paperfund.audit.site import verify_site
    from paperfund.cli.output.progress import progress

    with progress() as advance:
        checker = verify_site(address, roots, advance)
    return checker.result, checker.summary


def _of_folder(folder: Path, roots: Path | None) -> "Verification":
    from paperfund.audit.checker import Verification
    from paperfund.audit.league import combined
    from paperfund.settings.league import members_of

    results = {}
    for member in members_of(folder):
        try:
            results[member.name] = _of_fund(member.folder, roots)
        except FundError as error:
            results[member.name] = Verification(problem=str(error))
    return combined(results) if results else _of_fund(folder, roots)


def _of_fund(fund: Path, roots: Path | None) -> "Verification":
    from paperfund.audit.checker import Verification
    from paperfund.audit.database import verify_fund
    from paperfund.cli.output.progress import progress
    from paperfund.stores.fund.record import read_record
    from paperfund.stores.schema import NewerFormat

    try:
        with read_record(fund) as record, progress(len(record.runs.digests())) as advance:
            return verify_fund(record, roots, advance)
    except NewerFormat as error:
        return Verification(problem=str(error))


def _report(result: "Verification", site: "RunningTotals | None") -> None:
    from paperfund.audit.front_page import figures_of, kind_of

    chained = result.checked - result.unchained - len(result.unsealed)
    letters = f" and {plural(result.letters, 'letter')}" if result.letters and chained else ""
    say(f"Replayed to the cent: {plural(result.replayed, 'run')}, with their evidence and facts.", "bold")
    if chained:
        say(f"The chain holds over {plural(chained, 'run')}{letters}.")
    if result.unchained:
        say(
            f"The first {plural(result.unchained, 'run')} came before the public record. Their trades follow from the "
            "decisions and prices given here, but only the owner's backup can show that those are the ones in their "
            "digests.",
            "yellow",
        )
    if result.live_decisions:
        say(f"Live decisions timestamped before their fills: {result.timestamped:,} of {result.live_decisions:,}.")
    elif result.checked:
        say("No decision was live, so nothing shows that any came before its outcome.")
    if site and site.navs:
        figures, mandate = figures_of(site), site.last.terms.mandate
        say(
            f"The front page agrees: {kind_of(site)}, {site.first.day} to {site.last.day}, net asset value "
            f"{money(site.navs[max(site.navs)], mandate.currency)}, return {figures['return']:+.2%}, benchmark "
            f"{figures['benchmark return']:+.2%}, worst drawdown {figures['worst drawdown']:.2%}."
        )
    for run_id in result.unsealed:
        figures_too = " The figures above rest on that day's prices, which no digest covers yet." if site else ""
        say(f"Run {run_id} is unfinished, and so not yet part of the chain.{figures_too}", "yellow")
    if result.last_digest:
        say(f"Last digest: {result.last_digest}")
    for name, digest in result.members.items():
        say(f"Last digest of {name}: {digest or 'none yet'}")
