"""Chooses where a person's holdings get their prices."""

from collections.abc import Mapping
from pathlib import Path

from paperfund.fund.errors import BadInput
from paperfund.household.folder_prices import FolderPrices
from paperfund.household.prices import NoPrices, Prices, SourcePrices
from paperfund.household.yahoo_prices import YahooPrices


def open_prices(
    fund: Path | None, prices_dir: Path | None, secrets: Mapping[str, str], *, no_prices: bool = False
) -> Prices:
    """The folder of prices if there is one, else the fund's market source, else Yahoo. No source needs a key yet."""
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
    from paperfund.market.files import FileSource
    from paperfund.market.layered import Layered
    from paperfund.market.own import OwnSource

    if not (own := load_extensions(settings, None).source):
        raise BadInput('[data] source is "python", but there is none. Define `source` in the file under [python].')
    supplied = FileSource(settings.data_folder, currency) if settings.data_folder.is_dir() else None
    return SourcePrices(Layered(OwnSource(own), supplied), currency)
