"""Defines and loads a user's Python extensions: signals, analysts, a desk and a market source."""

import re
import runpy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Literal

from paperfund.desk.replies import ManagerReply, NoteReply
from paperfund.desk.role import Seat
from paperfund.fund.analysis.metrics import Metric
from paperfund.fund.analysis.signals import name_problem
from paperfund.fund.decisions.meeting import ROLES
from paperfund.fund.errors import BadInput
from paperfund.fund.runs import Terms
from paperfund.market.custom import MarketSource
from paperfund.settings.loader import Settings

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_AS = ("figure", "percent", "change", "price", "amount", "count")
# An analyst's name is also that of its node, its step and its calls.
_TAKEN = re.compile(
    "|".join(ROLES) + "|(bull|bear)_.*|.*_reply|fetch|settle|resolve|protect|signals|observe|recall|limit|execute"
    "|audit|finalize|publish|letter|ask|analyst|debate"
)


@dataclass(frozen=True)
class Signal:
    """A metric of your own. `compute` gets adjusted closes up to the run's day, and gives a value by ticker."""

    name: str
    compute: "Callable[[pd.DataFrame], Mapping[str, float] | pd.Series[float]]"
    formula: str
    shown_as: Literal["figure", "percent", "change", "price", "amount", "count"] = "figure"
    words: Sequence[str] = ()

    def __post_init__(self) -> None:
        if problem := name_problem(self.name):
            raise BadInput(f"The signal {self.name!r} {problem}")
        if self.shown_as not in _SHOWN_AS:
            raise BadInput(f"The signal {self.name} has an unknown shown_as. Choose among {', '.join(_SHOWN_AS)}.")

    @property
    def metric(self) -> Metric:
        words = (self.words,) if isinstance(self.words, str) else tuple(self.words)
        return Metric(self.name, self.name.replace("_", " "), self.shown_as, " ".join(self.formula.split()), words)


@dataclass(frozen=True)
class Analyst:
    """One more analyst: a `prompt` for the fund's analyst model, or a function that writes the note."""

    name: str
    prompt: str = ""
    write: Callable[[Seat], NoteReply] | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch("[a-z][a-z0-9_]{0,39}", self.name) or _TAKEN.fullmatch(self.name):
            raise BadInput(
                f"An analyst cannot be called {self.name!r}. Use a to z, digits and underscores, "
                "and not the name of a built-in role or step."
            )
        if bool(self.prompt.strip()) == bool(self.write):
            raise BadInput(f"The analyst {self.name} needs either a prompt or a write function. Give it just one.")


@dataclass(frozen=True)
class Desk:
    """Your own manager and, with `note`, the analysts and debaters too."""

    name: str
    decide: Callable[[Seat], ManagerReply]
    note: Callable[[Seat], NoteReply] | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w .-]{1,40}", self.name):
            raise BadInput(f"A desk cannot be called {self.name!r}. Use up to 40 letters, digits, spaces and dashes.")


@dataclass(frozen=True)
class Extensions:
    signals: Sequence[Signal] = ()
    analysts: Sequence[Analyst] = ()
    desk: Desk | None = None
    source: MarketSource | None = None

    def __post_init__(self) -> None:
        for name, given, kind in (("signals", self.signals, Signal), ("analysts", self.analysts, Analyst)):
            if not isinstance(given, list | tuple) or not all(isinstance(each, kind) for each in given):
                raise BadInput(f"`{name}` must be a list of paperfund.{kind.__name__}.")
            if len({each.name for each in given}) < len(given):
                raise BadInput(f"Two {name} have the same name. Rename one.")
        if not isinstance(self.desk, Desk | None) or not isinstance(self.source, MarketSource | None):
            raise BadInput("`desk` must be a paperfund.Desk, and `source` an instance of a paperfund.MarketSource.")

    def terms(self, settings: Settings) -> Terms:
        terms = settings.terms
        names = [f"signal {signal.name}" for signal in self.signals] + [f"analyst {a.name}" for a in self.analysts]
        if self.source and settings.file.data.source == "python":
            names.append(f"source {self.source.name}")
        return Terms(
            replace(terms.mandate, own_analysts=tuple(analyst.name for analyst in self.analysts)),
            terms.prompts | {analyst.name: analyst.prompt.strip() for analyst in self.analysts if not analyst.write},
            (*names, *([f"desk {self.desk.name}"] if self.desk else [])),
        )


def load_extensions(settings: Settings, passed: Extensions | None) -> Extensions:
    """The extensions in the fund's `[python] file`, plus those passed in, whose desk and source take priority."""
    passed = passed or Extensions()
    if not settings.file.python.file:
        return passed
    path = settings.home / settings.file.python.file
    if not path.is_file():
        raise BadInput(f"There is no file {path}. Correct file under [python].")
    try:
        defined = runpy.run_path(str(path))
    except BadInput:
        raise
    except Exception as error:
        raise BadInput(f"{path} raised {type(error).__name__}: {error}. Run it with Python to see where.") from error
    if not (given := {field.name: defined[field.name] for field in fields(Extensions) if field.name in defined}):
        raise BadInput(f"{path} defines none of signals, analysts, desk and source. Define one, or remove [python].")
    from_file = Extensions(**given)
    return Extensions(
        (*from_file.signals, *passed.signals),
        (*from_file.analysts, *passed.analysts),
        passed.desk or from_file.desk,
        passed.source or from_file.source,
    )
