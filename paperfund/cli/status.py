"""`paperfund status`."""

from paperfund.cli.options import HERE, FundOrLeague, Json


def status(fund: FundOrLeague = HERE, as_json: Json = False) -> None:
    """Show the book and the last run, or a league's table."""
    from paperfund.cli.output.league import print_league
    from paperfund.cli.output.status import print_status
    from paperfund.settings.league import members_of
    from paperfund.stores.fund.record import read_record

    if members_of(fund):
        print_league(fund, as_json)
        return
    with read_record(fund) as record:
        print_status(record, fund, as_json)
