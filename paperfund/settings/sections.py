"""The sections of `fund.toml`: their keys, defaults and allowed values."""

import datetime
import re
from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StrictBool,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from paperfund.fund.analysis.facts import FUND
from paperfund.fund.decisions.meeting import ANALYSTS, AUDIT, DEBATERS, RULES
from paperfund.fund.errors import BadInput
from paperfund.fund.events import Event, EventKind
from paperfund.fund.mandate import TICKER_PATTERN, Costs, Limits, Mandate, Membership
from paperfund.gateway.budget import Budget
from paperfund.gateway.models import Model, Policy, Price, is_local
from paperfund.gateway.providers.catalog import look_up

DEFAULT_MODEL = "anthropic/claude-sonnet-5-5"
MAX_UNIVERSE = 1000


def checked_ticker(text: str) -> str:
    ticker = text.strip().upper()
    if ticker == FUND:
        raise ValueError(f"{FUND} is what facts call the fund itself, so it cannot be a ticker")
    if not re.fullmatch(TICKER_PATTERN, ticker):
        raise ValueError(f"{text[:12]!r} is not a ticker; write one such as AAPL or BRK-B")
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


def _not_a_number(value: object) -> object:
    if isinstance(value, int | float):
        raise ValueError("it must be a whole date, such as 2025-01-31")
    return value


Ticker = Annotated[str, AfterValidator(checked_ticker)]
Number = Annotated[Decimal, BeforeValidator(_number), Field(ge=0, le=10**12)]
Count = Annotated[int, Field(strict=True, ge=0)]
Share = Annotated[Number, Field(gt=0, le=1)]
Url = Annotated[str, Field(pattern=r"^https?://\S+$")]
Day = Annotated[datetime.date, BeforeValidator(_not_a_number)]
_FalseIsOff = BeforeValidator(lambda value: None if value is False else value)
_TICKERS = TypeAdapter[list[str]](
    Annotated[list[Ticker], Field(min_length=1, max_length=MAX_UNIVERSE), AfterValidator(_distinct)]
)


def _list_or_file(value: object) -> list[str] | str:
    """A union would report each fault in a list twice, once as not being text."""
    return value if isinstance(value, str) else _TICKERS.validate_python(value)


def _flat(weights: object) -> object:
    if isinstance(weights, dict):
        if any(isinstance(weight, dict) for weight in weights.values()):
            raise ValueError('put a ticker that has a dot in quotes, as in { "BRK.B" = 0.05 }')
        _distinct([checked_ticker(str(ticker)) for ticker in weights])
    return weights


def _within_capital(weights: dict[str, Decimal]) -> dict[str, Decimal]:
    if (total := sum(weights.values())) > 1:
        raise ValueError(f"the weights add up to {total}; write fractions of the capital that add up to 1 or less")
    return weights


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class FundSection(_Section):
    universe: Annotated[list[str] | str, PlainValidator(_list_or_file)]  # tickers, or a file of members
    name: Annotated[str, Field(min_length=1, max_length=100)] = Mandate.name
    capital: Annotated[Number, Field(ge=1, decimal_places=2)] = Mandate.capital
    benchmark: Ticker = Mandate.benchmark
    calendar: str = Mandate.calendar
    currency: Annotated[str, Field(pattern="^[A-Z]{3}$")] = Mandate.currency
    strategy: Annotated[str, Field(max_length=10_000)] = ""
    holidays: list[Day] = []
    start_with: Annotated[dict[Ticker, Share], BeforeValidator(_flat), AfterValidator(_within_capital)] = {}


class DeskSection(_Section):
    shortlist: Annotated[Count, Field(ge=1, le=MAX_UNIVERSE)] = Mandate.shortlist
    debate_rounds: Annotated[Count, Field(le=10)] = Mandate.debate_rounds
    decide_every: Annotated[Count, Field(ge=1)] = Mandate.decide_every
    memory: StrictBool = True
    blind: StrictBool = False


class DataSection(_Section):
    source: Literal["yahoo", "tiingo", "files", "python"] = "yahoo"
    fallback: Literal["tiingo"] | None = None
    path: str = "data"


class PythonSection(_Section):
    file: Annotated[str, Field(min_length=1)] | None = None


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


def _not_rules(entry: ModelEntry) -> ModelEntry:
    if entry.name == RULES:
        raise ValueError("only a model can audit a model's views; name one, or remove the line")
    return entry


class ModelsSection(_Section):
    default: Entry = ModelEntry(name=DEFAULT_MODEL)
    analyst: Entry | None = None
    debate: Entry | None = None
    manager: Entry | None = None
    audit: Annotated[Entry, AfterValidator(_not_rules)] | None = None
    letter: Entry | None = None
    ask: Entry | None = None
    fallback: list[Entry] = []
    base_url: Url | None = None
    effort: str | None = None
    timeout: Annotated[Number, Field(gt=0, le=86_400)] = Decimal(120)
    retries: Annotated[Count, Field(le=20)] = Policy.retries
    concurrency: Annotated[Count, Field(ge=1, le=64)] = Policy.concurrency
    max_output_tokens: Annotated[Count, Field(ge=1)] = Model.max_output_tokens
    context_window: Annotated[Count, Field(ge=1)] | None = None
    budget_per_run: Number = Decimal("1.00")
    budget_per_month: Number = Decimal("20.00")
    prices: dict[str, PriceSection] = {}
    training_cutoffs: dict[Annotated[str, AfterValidator(_model_name)], Day] = {}

    def route(self, role: str) -> list[Model]:
        """The role's model and then the fallbacks; empty if rules fill the role."""
        group = "analyst" if role in ANALYSTS else "debate" if role in DEBATERS else role
        first = getattr(self, group, None) or self.default
        if role == AUDIT:
            others = (first, self.manager, self.debate, self.analyst, self.letter, self.ask)
            first = next((entry for entry in others if entry and entry.name != RULES), first)
        return [] if first.name == RULES else [self._model(entry) for entry in (first, *self.fallback)]

    def route_for_auditing_answers(self) -> list[Model]:
        """An answer can contain private finances, so it is audited only on the server that wrote it."""
        writers, auditors = self.route("ask"), self.route(AUDIT)
        servers = {(m.provider, m.base_url, m.api_key_env) for m in (*writers[:1], *auditors[:1])}
        return auditors if writers and len(servers) == 1 else writers

    def for_role(self, role: str, name: str) -> "ModelsSection":
        """A copy with `role` given to the model that `--model` names. Its entry in fund.toml is used, if any."""
        listed = (
            self.manager,
            self.default,
            self.debate,
            self.analyst,
            self.audit,
            self.letter,
            self.ask,
            *self.fallback,
        )
        try:
            entry = next((entry for entry in listed if entry and entry.name == name), None) or ModelEntry(name=name)
        except ValidationError:
            raise BadInput(
                f'--model is not a model\'s name. Write "provider/model", such as {DEFAULT_MODEL}.'
            ) from None
        # base_url stays with the default model's provider, so that no key goes to another provider's server.
        return self.model_copy(update={"default": entry if self.default.name == RULES else self.default, role: entry})

    def policy(self) -> Policy:
        return Policy(self.retries, concurrency=self.concurrency)

    def budget(self, whole: Decimal | None = None) -> Budget:
        """`whole` is a backtest's total budget, which replaces the monthly cap."""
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
        if self.effort and not entry.effort and look_up(model).takes_effort and not is_local(model.name):
            model = replace(model, effort=self.effort)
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
    timestamps: Annotated[Url | None, _FalseIsOff] = None
    letter: StrictBool = True
    posts: StrictBool = False


class EventSection(_Section):
    kind: EventKind
    ticker: Ticker
    date: datetime.date
    price: Number | None = None
    to: Ticker | None = None
    ratio: Annotated[Number, Field(gt=0)] | None = None
    amount: Number | None = None

    @model_validator(mode="after")
    def _check_keys_for_kind(self) -> "EventSection":
        needed = {
            "delisting": "price",
            "takeover": "price",
            "rename": "to",
            "split": "ratio",
            "dividend": "amount",
        }.get(self.kind)
        if {key for key in ("price", "to", "ratio", "amount") if getattr(self, key) is not None} != ({needed} - {None}):
            raise ValueError(
                f"the {self.kind} of {self.ticker} takes kind, ticker, date and {needed or 'nothing else'}"
            )
        if self.to == self.ticker:
            raise ValueError(f"the rename of {self.ticker} needs another ticker in `to`")
        return self

    def event(self) -> Event:
        return Event(self.kind, self.ticker, self.date, self.price, self.to, self.ratio, self.amount)


class FundFile(_Section):
    fund: FundSection
    desk: DeskSection = DeskSection()
    data: DataSection = DataSection()
    python: PythonSection = PythonSection()
    memory: MemorySection = MemorySection()
    models: ModelsSection = ModelsSection()
    limits: LimitsSection = LimitsSection()
    costs: CostsSection = CostsSection()
    publish: PublishSection = PublishSection()
    events: list[EventSection] = []
    league: dict[str, Any] = {}  # each table is checked as its member is loaded

    def mandate(self, members: tuple[Membership, ...] = ()) -> Mandate:
        """`members` are those in the universe's file, if it is one."""
        listed = self.fund.universe
        return Mandate(
            tuple(sorted({member.ticker for member in members}) if isinstance(listed, str) else listed),
            members=members,
            start_with=tuple(sorted(self.fund.start_with.items())),
            **self.fund.model_dump(exclude={"universe", "holidays", "start_with"}),
            **self.desk.model_dump(exclude={"memory"}),
            memory=self.desk.memory and not self.desk.blind,  # a memory has names and dates in it
            limits=Limits(**dict(self.limits)),
            costs=Costs(**dict(self.costs)),
            events=tuple(section.event() for section in sorted(self.events, key=lambda section: section.date)),
        )
