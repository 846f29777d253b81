"""Reads a fund's folder: `fund.toml`, `.env` and `prompts/`."""

import datetime
import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from difflib import get_close_matches
from io import StringIO
from pathlib import Path
from typing import Annotated, Any, Literal

from dotenv import dotenv_values
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from paperfund.fund.decisions import ANALYSTS, DEBATERS, ROLES, RULES
from paperfund.fund.errors import BadInput
from paperfund.fund.events import Event, EventKind
from paperfund.fund.facts import FUND
from paperfund.fund.letters import LETTER
from paperfund.fund.mandate import TICKER_PATTERN, Costs, Limits, Mandate
from paperfund.fund.runs import Terms
from paperfund.gateway.budget import Budget
from paperfund.gateway.catalog import look_up
from paperfund.gateway.models import Model, Policy, Price, is_local

SETTINGS_FILE = "fund.toml"
DEFAULT_MODEL = "anthropic/claude-sonnet-5-5"
MAX_UNIVERSE = 1000
_MAX_FILE_BYTES = 1_000_000


def _ticker(text: str) -> str:
    ticker = text.strip().upper()
    if ticker == FUND:
        raise ValueError(f"{FUND} is what facts call the fund itself, so it cannot be a ticker")
    if not re.fullmatch(TICKER_PATTERN, ticker):
        raise ValueError(f"{text!r} is not a ticker; write one such as AAPL or BRK-B")
    return ticker


def _distinct(tickers: list[str]) -> list[str]:
    if repeated := sorted({ticker for ticker in tickers if tickers.count(ticker) > 1}):
        raise ValueError(f"{', '.join(repeated)} is listed twice; remove the repeat")
    return tickers


def _model_name(name: str) -> str:
    if name != RULES and not re.fullmatch(r"[\w.-]+/\S+", name):
        raise ValueError(f'write "provider/model", such as "{DEFAULT_MODEL}", or "{RULES}"')
    return name


def _without_credentials(address: str) -> str:
    if re.match(r"https?://[^/]*@", address):
        raise ValueError("it is published, so take the name and token out of it")
    return address


def _number(value: object) -> object:
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        raise ValueError("it must be a number, without quotes")
    return value


Ticker = Annotated[str, AfterValidator(_ticker)]
Number = Annotated[Decimal, BeforeValidator(_number), Field(ge=0, le=10**12)]
Count = Annotated[int, Field(strict=True, ge=0)]
Share = Annotated[Number, Field(gt=0, le=1)]
Url = Annotated[str, Field(pattern=r"^https?://\S+$")]
_FalseIsOff = BeforeValidator(lambda value: None if value is False else value)


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class FundSection(_Section):
    universe: Annotated[list[Ticker], Field(min_length=1, max_length=MAX_UNIVERSE), AfterValidator(_distinct)]
    name: Annotated[str, Field(min_length=1, max_length=100)] = Mandate.name
    capital: Annotated[Number, Field(ge=1, decimal_places=2)] = Mandate.capital
    benchmark: Ticker = Mandate.benchmark
    calendar: str = Mandate.calendar
    currency: Annotated[str, Field(pattern="^[A-Z]{3}$")] = Mandate.currency
    strategy: Annotated[str, Field(max_length=10_000)] = ""


class DeskSection(_Section):
    shortlist: Annotated[Count, Field(ge=1, le=MAX_UNIVERSE)] = Mandate.shortlist
    debate_rounds: Annotated[Count, Field(le=10)] = Mandate.debate_rounds
    decide_every: Annotated[Count, Field(ge=1)] = Mandate.decide_every
    memory: StrictBool = True


class DataSection(_Section):
    source: Literal["yahoo", "files"] = "yahoo"
    path: str = "data"


class MemorySection(_Section):
    notes: str = "notes"
    items: Annotated[Count, Field(ge=1, le=20)] = 5
    embedder: Literal["hashing", "minilm"] = "hashing"
    url: Url | None = None


class PriceSection(_Section):
    input: Number
    output: Number
    cache_write: Number | None = None
    cache_read: Number | None = None


class ModelEntry(_Section):
    """A model with settings of its own. A plain name is short for `{ name = "…" }`."""

    name: Annotated[str, AfterValidator(_model_name)]
    base_url: Url | None = None
    api_key_env: Annotated[str, Field(pattern="^[A-Z_][A-Z0-9_]*$")] | None = None
    effort: str | None = None
    timeout: Annotated[Number, Field(gt=0, le=86_400)] | None = None
    max_output_tokens: Annotated[Count, Field(ge=1)] | None = None
    context_window: Annotated[Count, Field(ge=1)] | None = None
    params: dict[str, Any] = {}


Entry = Annotated[ModelEntry, BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value)]


class ModelsSection(_Section):
    default: Entry = ModelEntry(name=DEFAULT_MODEL)
    analyst: Entry | None = None
    debate: Entry | None = None
    manager: Entry | None = None
    letter: Entry | None = None
    ask: Entry | None = None
    fallback: list[Entry] = []
    base_url: Url | None = None
    timeout: Annotated[Number, Field(gt=0, le=86_400)] = Decimal(120)
    retries: Annotated[Count, Field(le=20)] = Policy.retries
    concurrency: Annotated[Count, Field(ge=1, le=64)] = Policy.concurrency
    max_output_tokens: Annotated[Count, Field(ge=1)] = Model.max_output_tokens
    context_window: Annotated[Count, Field(ge=1)] | None = None
    budget_per_run: Number = Decimal("1.00")
    budget_per_month: Number = Decimal("20.00")
    prices: dict[str, PriceSection] = {}

    def route(self, role: str) -> list[Model]:
        """The role's model and then the fallbacks; empty if rules fill the role."""
        group = "analyst" if role in ANALYSTS else "debate" if role in DEBATERS else role
        first = getattr(self, group, None) or self.default
        return [] if first.name == RULES else [self._model(entry) for entry in (first, *self.fallback)]

    def policy(self) -> Policy:
        return Policy(self.retries, self.concurrency)

    def budget(self, whole: Decimal | None = None) -> Budget:
        """With `whole`, a backtest's: one sum for all of it in place of the monthly cap."""
        period = self.budget_per_month if whole is None else whole
        return Budget(int(self.budget_per_run * 1_000_000), int(period * 1_000_000), monthly=whole is None)

    def _model(self, entry: ModelEntry) -> Model:
        shares_endpoint = Model(entry.name).provider == Model(self.default.name).provider
        price = self.prices.get(entry.name)
        model = Model(
            entry.name,
            base_url=entry.base_url or (self.base_url if shares_endpoint else None),
            api_key_env=entry.api_key_env,
            price=Price(**price.model_dump()) if price else None,
            context_window=entry.context_window,
            max_output_tokens=entry.max_output_tokens or self.max_output_tokens,
            timeout=float(entry.timeout or self.timeout),
            effort=entry.effort,
            params=entry.params,
        )
        if self.context_window and not entry.context_window:
            own_server = is_local(model.name) or model.base_url
            if own_server or not look_up(model).context_window:
                return replace(model, context_window=self.context_window)
        return model


class LimitsSection(_Section):
    max_position: Share = Limits.max_position
    max_sector: Share = Limits.max_sector
    max_turnover: Annotated[Number, Field(gt=0, le=2)] = Limits.max_turnover
    min_cash: Annotated[Number, Field(lt=1)] = Limits.min_cash
    max_volume_share: Share = Limits.max_volume_share
    stop_loss: Annotated[Annotated[Number, Field(gt=0, lt=1)] | None, _FalseIsOff] = Limits.stop_loss
    take_profit: Annotated[Annotated[Number, Field(gt=0)] | None, _FalseIsOff] = Limits.take_profit
    drift_band: Annotated[Number, Field(le=1)] = Limits.drift_band
    cooldown_days: Count = Limits.cooldown_days


class CostsSection(_Section):
    slippage_bps: Annotated[Number, Field(le=1000)] = Costs.slippage_bps
    commission_per_share: Annotated[Number, Field(le=1000)] = Costs.commission_per_share


class PublishSection(_Section):
    site: Annotated[Annotated[str, Field(min_length=1)] | None, _FalseIsOff] = "public"
    url: Url | None = None
    repository: Annotated[str, Field(pattern=r"^\S+$"), AfterValidator(_without_credentials)] | None = None
    letter: StrictBool = True
    posts: StrictBool = False


class EventSection(_Section):
    kind: EventKind
    ticker: Ticker
    date: datetime.date
    price: Number | None = None
    to: Ticker | None = None
    ratio: Annotated[Number, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> "EventSection":
        needed = {"delisting": "price", "takeover": "price", "rename": "to", "split": "ratio"}.get(self.kind)
        if {key for key in ("price", "to", "ratio") if getattr(self, key) is not None} != ({needed} - {None}):
            raise ValueError(
                f"the {self.kind} of {self.ticker} takes kind, ticker, date and {needed or 'nothing else'}"
            )
        if self.to == self.ticker:
            raise ValueError(f"the rename of {self.ticker} needs another ticker in `to`")
        return self

    def event(self) -> Event:
        return Event(self.kind, self.ticker, self.date, self.price, self.to, self.ratio)


class FundFile(_Section):
    fund: FundSection
    desk: DeskSection = DeskSection()
    data: DataSection = DataSection()
    memory: MemorySection = MemorySection()
    models: ModelsSection = ModelsSection()
    limits: LimitsSection = LimitsSection()
    costs: CostsSection = CostsSection()
    publish: PublishSection = PublishSection()
    events: list[EventSection] = []

    def mandate(self) -> Mandate:
        return Mandate(
            tuple(self.fund.universe),
            **self.fund.model_dump(exclude={"universe"}),
            **self.desk.model_dump(),
            limits=Limits(**dict(self.limits)),
            costs=Costs(**dict(self.costs)),
            events=tuple(section.event() for section in sorted(self.events, key=lambda section: section.date)),
        )


@dataclass(frozen=True)
class Settings:
    folder: Path
    file: FundFile
    terms: Terms

    @property
    def data_folder(self) -> Path:
        return self.folder / os.path.expanduser(self.file.data.path)  # noqa: PTH111 (Path's raises on "~nobody")


def load_settings(folder: Path) -> Settings:
    path = folder / SETTINGS_FILE
    if not path.is_file():
        raise BadInput(f"There is no {SETTINGS_FILE} in {folder}. Pass --fund DIR, or make one with `paperfund init`.")
    file = parse_settings(read_text(path), str(path))
    return Settings(folder, file, Terms(file.mandate(), _prompts(folder / "prompts")))


def parse_settings(text: str, where: str) -> FundFile:
    try:
        # A float's shortest form is what the user typed, so 0.1 becomes exactly Decimal("0.1").
        file = FundFile.model_validate({"fund": {}} | tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{where} is not valid TOML: {error}. Mend that line.") from None
    except ValidationError as error:
        raise BadInput(f"{where}: {' '.join(map(_explain, error.errors()[:5]))}") from None
    if any(entry.name == RULES for entry in file.models.fallback):
        raise BadInput(
            f'{where}: [models] fallback cannot hold "{RULES}": when models fail, the fund holds. Remove it.'
        )
    if any(section.event().ends_ticker and section.ticker == file.fund.benchmark for section in file.events):
        raise BadInput(f"{where}: the benchmark cannot be delisted or renamed. Start a new fund for another one.")
    return file


def load_secrets(folder: Path) -> Mapping[str, str]:
    """The environment, over the folder's `.env`. Nothing is put into the process's own environment."""
    path = folder / ".env"
    stored = dotenv_values(stream=StringIO(read_text(path)), interpolate=False) if path.is_file() else {}
    return {name: value for name, value in (*stored.items(), *os.environ.items()) if value}


def read_text(path: Path) -> str:
    """A small text file, in whichever encoding an editor is likely to have saved it."""
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise BadInput(f"{path} is over 1 MB, which is too large for settings. Check that it is the right file.")
    raw = path.read_bytes()
    try:
        text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        text = raw.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _prompts(folder: Path) -> dict[str, str]:
    prompts, roles = {}, (*ROLES, LETTER)
    for path in sorted(folder.glob("[!.]*[!~]")):
        if path.stem not in roles or path.suffix not in (".md", ".txt") or path.stem in prompts:
            names = ", ".join(f"{role}.md" for role in roles)
            raise BadInput(f"{path} is no role's prompt. Remove it, or give it a free name among {names}.")
        if not (text := read_text(path).strip()):
            raise BadInput(f"{path} is empty. Write the role's prompt in it, or remove it.")
        prompts[path.stem] = text
    return prompts


def _explain(error: ErrorDetails) -> str:
    section, *keys = (str(part) for part in error["loc"] if isinstance(part, str))
    name = f"[{section}] {'.'.join(keys)}".strip()
    if error["type"] == "missing":
        return f"{name} is missing; add it."
    if error["type"] == "extra_forbidden":
        return f"{name} is not a setting{_suggestion(section, keys)}."
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    # A string is not echoed: it could be a key pasted into the wrong place.
    given = f" = {str(error['input']).lower()}" if isinstance(error["input"], int | float) else ""
    return f"{name}{given} is not allowed: {message[0].lower() if message[1:2].islower() else message[0]}{message[1:]}."


def _suggestion(section: str, keys: list[str]) -> str:
    known = {name: f"[{name}]" for name in FundFile.model_fields}
    for name, field in FundFile.model_fields.items():
        known |= {key: f"{key} under [{name}]" for key in getattr(field.annotation, "model_fields", ())}
    near = get_close_matches([section, *keys][-1], known, n=1)
    return f"; did you mean {known[near[0]]}? If not, remove it" if near else "; remove it"
