"""`paperfund costs`."""

from paperfund.cli.options import HERE, Fund, Json


def costs(fund: Fund = HERE, as_json: Json = False) -> None:
    """Show what the models have cost, by day, role and model."""
    from paperfund.cli.output.costs import print_costs
    from paperfund.stores.fund.record import read_record

    with read_record(fund) as record:
        print_costs(record, as_json)
