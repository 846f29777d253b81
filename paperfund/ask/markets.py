"""Chooses where a person's holdings get their prices."""

from pathlib import Path

from paperfund.fund.errors import BadInput
from paperfund.household.folder_prices import FolderPrices
from paperfund.household.prices import NoPrices, Prices, SourcePrices
from paperfund.household.yahoo_prices import YahooPrices


def open_prices(fund: Path | None, prices_dir: Path | None, *, no_prices: bool = False) -> Prices:
    """The folder of prices if there is one, else the fund's market source, else Yahoo."""
    if no_prices and prices_dir:
        raise BadInput("--prices and --no-prices contradict each other. Leave one out.")
    if no_prices:
        return NoPrices()
    if prices_dir:
        return FolderPrices(prices_dir)
    return _prices_of_fund(fund) if fund else YahooPrices()


def _prices_of_fund(folder: Path) -> Prices:
    from paperfund.settings import load_settings

    settings = load_settings(folder)
    source, currency = settings.file.data.source, settings.terms.mandate.currency
    if source == "files":
        return FolderPrices(settings.data_folder, currency)
    if source != "python":
        return YahooPrices()

    from paperfund.graph.extensions import load_extensions
    from paperfund.graph.sources import open_own_source

    return SourcePrices(open_own_source(settings, load_extensions(settings, None).source), currency)
