"""`paperfund league`."""

from paperfund.cli.options import HERE, FundOrLeague, Json


def league(fund: FundOrLeague = HERE, as_json: Json = False) -> None:
    """Show a league's table, and which differences could be luck."""
    from paperfund.cli.output.league import print_league

    print_league(fund, as_json)
