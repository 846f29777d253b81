"""`paperfund halt` and `unhalt`."""

from pathlib import Path

from paperfund.cli.options import HERE, Fund
from paperfund.cli.output.terminal import command, say


def halt(fund: Fund = HERE) -> None:
    """Stop new decisions. Runs still settle and protect the book."""
    _set_halted(fund, "yes")
    say(f"Halted. Orders already waiting still fill. Start deciding again with: {command('unhalt', fund)}")


def unhalt(fund: Fund = HERE) -> None:
    """Start deciding again, from the next run."""
    _set_halted(fund, "")
    say("The next run will decide.")


def _set_halted(fund: Path, value: str) -> None:
    from paperfund.stores.fund.record import require_fund, write_record

    require_fund(fund)
    with write_record(fund) as record:
        record.set_flag("halted", value)
