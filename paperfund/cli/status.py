"""`paperfund status`."""

from paperfund.cli.options import HERE, Fund, Json


def status(fund: Fund = HERE, as_json: Json = False) -> None:
    """Show the book and the last run."""
    from paperfund.cli.output.status import print_status
    from paperfund.stores.fund.record import read_record

    with read_record(fund) as record:
        print_status(record, fund, as_json)
