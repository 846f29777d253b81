"""Whether a day has enough prices to be run."""

from collections.abc import Container
from datetime import date

from paperfund.fund.mandate import Mandate


def too_little_data(mandate: Mandate, priced: Container[str], day: date) -> str:
    missing = [ticker for ticker in mandate.universe if ticker not in priced]
    if mandate.benchmark not in priced:
        what = f"the benchmark, {mandate.benchmark}"
    elif len(missing) > len(mandate.universe) / 2:
        what = f"{len(missing)} of {len(mandate.universe)} stocks, such as {', '.join(missing[:3])}"
    else:
        return ""
    return f"There is no price on {day} for {what}."
