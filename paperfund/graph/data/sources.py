"""Opens the market source that a fund's settings name."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, time

from paperfund.fund.analysis.observation import NEWS_WINDOW
from paperfund.fund.errors import BadInput
from paperfund.market.calendar import Calendar
from paperfund.market.custom import CustomSource, MarketSource
from paperfund.market.files.source import FileSource
from paperfund.market.layered import LayeredSource
from paperfund.market.source import Source
from paperfund.settings.loader import Settings
from paperfund.stores.fund.record import Clock, Record

CONTACT_VARIABLE = "SEC_CONTACT"


def open_source(
    settings: Settings,
    secrets: Mapping[str, str],
    calendar: Calendar,
    clock: Clock,
    record: Record,
    backtest_from: date | None,
    custom: MarketSource | None,
) -> Source:
    currency = settings.terms.mandate.currency
    if settings.file.data.source == "files":
        return FileSource(settings.data_folder, currency)
    if settings.file.data.source == "python":
        return open_custom_source(settings, custom)

    from paperfund.market.edgar.client import Edgar

    # The contact is read from the environment because fund.toml may be public.
    edgar = Edgar(secrets[CONTACT_VARIABLE], secrets.get("SEC_BASE_URL")) if CONTACT_VARIABLE in secrets else None
    if settings.file.data.source == "tiingo":
        from paperfund.market.tiingo import TiingoSource

        return LayeredSource(TiingoSource(secrets, edgar), _local_files(settings))

    from paperfund.market.yahoo.source import YahooSource

    live = YahooSource(calendar, currency, clock, companies=record.inputs.companies(), edgar=edgar)
    # Yahoo keeps no old news, so a backtest has only what this fund saw at the time.
    since = datetime.combine(backtest_from, time.min, UTC) - NEWS_WINDOW if backtest_from else None
    return LayeredSource(live, _local_files(settings), record.inputs.headlines(since) if since else None)


def open_fallback(settings: Settings, secrets: Mapping[str, str]) -> Source | None:
    if settings.file.data.fallback is None:
        return None
    from paperfund.market.tiingo import TiingoSource

    return TiingoSource(secrets)


def open_custom_source(settings: Settings, custom: MarketSource | None) -> Source:
    if not custom:
        raise BadInput(
            '[data] source is "python", but none was handed in. Define `source` in the file named under [python].'
        )
    return LayeredSource(CustomSource(custom), _local_files(settings))


def _local_files(settings: Settings) -> Source | None:
    return FileSource(settings.data_folder, settings.terms.mandate.currency) if settings.data_folder.is_dir() else None
