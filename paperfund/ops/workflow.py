"""Writes the GitHub Actions workflow that runs a fund."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

import tomlkit

from paperfund.fund.decisions.meeting import AUDIT, LETTER, ROLES
from paperfund.fund.errors import BadInput, FundError
from paperfund.gateway.models import Model, is_local, key_variable
from paperfund.market.calendar import Calendar
from paperfund.ops.schedule_times import cron_times
from paperfund.settings.league import SETTINGS_FILE, current_members
from paperfund.settings.loader import Settings, load_settings
from paperfund.settings.release import Pin, git, parse_pin, this_pin
from paperfund.settings.sections import FundFile

WORKFLOW_FILE = Path(".github", "workflows", "fund.yml")

_EXTRA_DELAY = {"tiingo": timedelta(hours=1)}  # beyond Yahoo's
_PLACEHOLDER = "FILL-IN"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_OPTIONAL_SECRETS = ("SEC_CONTACT", "APPRISE_POSTS", "APPRISE_ALERTS")


def require_no_workflow(folder: Path) -> None:
    """A workflow whose address is still the placeholder has never run, and may be replaced."""
    path = folder / WORKFLOW_FILE
    if path.exists() and f'PAPERFUND_GIT: "{_PLACEHOLDER}"'.encode() not in path.read_bytes():
        raise BadInput(f"{path} already exists. Edit it, or delete it to have it written afresh.")


def require_files_in_repository(folder: Path, file: FundFile) -> None:
    """The runner has only what is committed."""
    if isinstance(universe := file.fund.universe, str):
        require_in_repository(folder, universe, "the file of the universe", "universe")
    if file.python.file:
        require_in_repository(folder, file.python.file, "your Python", "[python] file")
    for name, what, setting in (
        (file.data.path, "the data", "[data] path"),
        (file.memory.notes, "the notes", "[memory] notes"),
    ):
        if (folder / os.path.expanduser(name)).exists() or (what == "the data" and file.data.source == "files"):  # noqa: PTH111
            require_in_repository(folder, name, what, setting)


def require_in_repository(folder: Path, name: str, what: str, setting: str) -> None:
    cause = f"The workflow could not read {name}, {what},"
    if (
        Path(name).is_absolute()
        or name.startswith("~")
        or not (folder / name).resolve().is_relative_to(folder.resolve())
    ):
        raise BadInput(f'{cause} by that path. Put it beside fund.toml, and set {setting} = "{Path(name).name}".')
    ignored = ""
    with suppress(FundError):  # it is not a repository yet
        ignored = git(folder, "ls-files", "--others", "--ignored", "--exclude-standard", "--", name)
    if any(not Path(path).name.startswith(".") for path in ignored.splitlines()):
        raise BadInput(f"{cause} since git ignores it. Run `git add --force {name}`, and commit it.")


def funds_of(settings: Settings) -> list[FundFile]:
    """The settings of each fund that the workflow runs."""
    return [load_settings(member.folder).file for member in current_members(settings.folder)] or [settings.file]


def write_workflow(settings: Settings, pin: Pin, today: date) -> None:
    funds = funds_of(settings)
    for file in funds:
        require_files_in_repository(settings.folder, file)
    text, path = render_workflow(funds, pin, today), settings.folder / WORKFLOW_FILE
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def fill_in_addresses(settings: Settings) -> Settings:
    """Sets `repository` and `url` where they are absent, if the folder is a clone of a GitHub repository."""
    address = ""
    with suppress(FundError):
        if Path(git(settings.folder, "rev-parse", "--show-toplevel")).samefile(settings.folder):
            address = parse_pin(git(settings.folder, "config", "remote.origin.url")).address
    if not (found := re.fullmatch(r"https://github\.com/([^/]+)/([^/]+?)(?:\.git)?/?", address)):
        return settings
    host, name = f"{found[1].lower()}.github.io", found[2]
    document = tomlkit.parse(settings.text)
    publish = document.setdefault("publish", tomlkit.table())
    publish.setdefault("url", f"https://{host}/" + ("" if name.lower() == host else f"{name}/"))
    publish.setdefault("repository", address)
    (settings.folder / SETTINGS_FILE).write_text(tomlkit.dumps(document), encoding="utf-8")
    return load_settings(settings.folder)


def render_workflow(funds: Sequence[FundFile], pin: Pin, today: date) -> str:
    file = funds[0]  # all have the same calendar and data
    first_try, second_try = cron_times(
        Calendar(file.fund.calendar, today, today), today, _EXTRA_DELAY.get(file.data.source, timedelta(0))
    )
    secrets = [
        f"{name}: ${{{{ secrets.{name} }}}}" for name in (*model_keys(funds), *data_keys(file), *_OPTIONAL_SECRETS)
    ]
    blanks = {
        "first_try": first_try,
        "second_try": second_try,
        "address": pin.address or _PLACEHOLDER,
        "commit": pin.commit or _PLACEHOLDER,
        "extras": " --extra minilm" if any(each.memory.embedder == "minilm" for each in funds) else "",
        "secrets": "\n          ".join(secrets),
    }
    text = files("paperfund.ops").joinpath("templates", WORKFLOW_FILE.name).read_text(encoding="utf-8")
    for name, value in blanks.items():
        text = text.replace(f"<<{name}>>", value)
    return text


def model_keys(funds: Sequence[FundFile]) -> list[str]:
    """The variables that hold the keys of every model that a run may call."""
    return sorted({name for model in _models(funds) if (name := model.api_key_env or key_variable(model.name))})


def data_keys(file: FundFile) -> list[str]:
    return ["TIINGO_API_KEY"] if "tiingo" in (file.data.source, file.data.fallback) else []


def calls_this_machine(funds: Sequence[FundFile]) -> bool:
    """Whether a run may call a model that GitHub's runner could not reach."""
    return any(
        urlsplit(model.base_url).hostname in _LOOPBACK if model.base_url else is_local(model.name)
        for model in _models(funds)
    )


def _models(funds: Sequence[FundFile]) -> Iterator[Model]:
    for file in funds:
        if writers := [model for role in (*ROLES, LETTER) for model in file.models.route(role)]:
            yield from (*writers, *file.models.route(AUDIT))


def find_pin(given: str | None) -> Pin:
    """`given` is URL or URL@COMMIT. What it leaves out comes from this installation."""
    installed = this_pin()
    if given is None:
        return installed
    pin = parse_pin(given)
    if not pin.address:
        raise BadInput(
            "--from-git must be an address that GitHub can fetch, which a folder on this machine is not. "
            "Write it as https://HOST/OWNER/paperfund.git@COMMIT."
        )
    if not (commit := pin.commit or installed.commit):
        raise BadInput(f"This paperfund does not know its own commit. Name one: --from-git {pin.address}@COMMIT.")
    return Pin(pin.address, commit)
