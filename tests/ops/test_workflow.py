"""`init --github`, and its workflow played against a bare repository in a local folder."""

import json
import os
import re
import shutil
import signal
import subprocess
from datetime import date
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from tempfile import mkdtemp

import pytest
import yaml

from paperfund.ops.workflow import WORKFLOW_FILE, render_workflow
from paperfund.settings.loader import load_settings, parse_settings
from paperfund.settings.release import Pin, git, installed_pin
from tests.support.desk_server import day_of, target
from tests.support.funds import Fund, paperfund
from tests.support.leagues import HAIKU, League, buying
from tests.support.loopback import serving
from tests.support.model_server import Reply
from tests.support.processes import Process

OWN_COPY = Path(__file__).parents[2] / WORKFLOW_FILE
ADDRESS = "https://example.invalid/me/paperfund.git"
DAYS = ("2024-06-03", "2024-06-04", "2024-06-05")


def commit_all(folder):
    git(folder, "init", "--initial-branch=main")
    git(folder, "add", ".")
    git(folder, "-c", "user.name=T", "-c", "user.email=t@localhost", "commit", "--no-gpg-sign", "-m", "Add")


def steps_of(workflow):
    return yaml.safe_load(workflow.read_text())["jobs"]["run"]["steps"]


class Actions:
    """Plays the workflow's `run:` steps in bash, under their own conditions, each time on a fresh checkout.

    To save a Python start for each, `paperfund`, `pip` and `uv` on that PATH only note their words. The noted
    paperfund commands are then run here, with the day that stands for today.
    """

    def __init__(self, root, fund):
        self.root, self.remote, self.process = root, root / "remote.git", None
        assert paperfund("init", fund.folder, "--github", "--from-git", f"{ADDRESS}@main").code == 0
        commit_all(fund.folder)
        git(root, "clone", "--bare", str(fund.folder), str(self.remote))
        (root / "bin").mkdir()
        for name in ("paperfund", "pip", "uv"):
            (root / "bin" / name).write_text(f'#!/bin/sh\necho "$@" >> "$RUNNER_TEMP/{name}.words"\n')
            (root / "bin" / name).chmod(0o755)

    def checkout(self, branch="main"):
        folder = Path(mkdtemp(dir=self.root)) / "checkout"
        git(self.root, "clone", "--depth=1", "--branch", branch, self.remote.as_uri(), str(folder))
        return folder

    def play(self, day, action="", run_id="", killable=False):
        """Returns each step's outcome, by its id or else its name."""
        self.folder, self.day, self.killable, self.errors = self.checkout(), day, killable, ""
        self.temp = Path(mkdtemp(dir=self.root))
        inputs = {"ACTION": action, "RUN_ID": run_id, "PAPERFUND_GIT": str(self.remote), "PAPERFUND_COMMIT": "main"}
        env = os.environ | inputs | {"RUNNER_TEMP": str(self.temp), "PATH": f"{self.root}/bin:{os.environ['PATH']}"}
        outcomes = {}
        for step in steps_of(self.folder / WORKFLOW_FILE):
            if "run" in step and is_due(step["if"], outcomes, has_fund=True):
                outcomes[step.get("id", step["name"])] = "success" if self._step(step["run"], env) else "failure"
        return outcomes

    def _step(self, script, env):
        noted = self.temp / "paperfund.words"
        noted.write_text("")
        subprocess.run(["bash", "-e", "-c", script], cwd=self.folder, env=env, check=True)
        return all(self._paperfund(*line.split()) for line in noted.read_text().splitlines())

    def _paperfund(self, name, *rest):
        words = [name, "--fund", self.folder, *(["--date", self.day] if name == "run" else rest)]
        if name == "run" and self.killable:
            self.process = Process(*words)
            result = self.process.result()
        else:
            with pytest.MonkeyPatch.context() as patch:
                patch.chdir(self.folder)
                result = paperfund(*words)
        self.errors += result.err
        return result.code == 0

    def readers_copy(self):
        record = self.checkout("data")
        assert paperfund("restore", record / "backup", "--fund", record.parent / "copy").code == 0
        return lambda *words: paperfund(*words, "--fund", record.parent / "copy")


def is_due(condition, outcomes, has_fund):
    """As much of GitHub's expression language as the workflow uses."""
    known = {"always()": True, "!cancelled()": True}
    known |= {"hashFiles('fund.toml') != ''": has_fund, "hashFiles('fund.toml') == ''": not has_fund}
    if "()" not in condition and "failure" in outcomes.values():
        return False
    return all(
        known[term]
        if term in known
        else outcomes.get(re.fullmatch(r"steps\.(\w+)\.outcome == 'success'", term)[1]) == "success"
        for term in condition.strip("${} ").split(" && ")
    )


@pytest.mark.long
def test_three_days_one_of_them_killed_end_with_the_record_of_an_unbroken_fund(tmp_path, desk):
    desk.targets = {DAYS[0]: [target("AAA", 0.05)], DAYS[1]: [target("BBB", 0.05)]}
    unbroken = Fund(tmp_path / "unbroken", models=desk.models())
    unbroken.run(*DAYS)
    actions = Actions(tmp_path, Fund(tmp_path / "fund", models=desk.models()))
    whole = dict.fromkeys(["install", "pull", "Run the day", "push", "site"], "success")

    assert actions.play(DAYS[0], "start") == whole, actions.errors
    assert "--require-hashes" in (actions.temp / "uv.words").read_text()
    desk.script["manager"] = lambda _: actions.process.signal(signal.SIGKILL) or {}
    assert actions.play(DAYS[1], killable=True) == whole | {"Run the day": "failure"}, actions.errors
    del desk.script["manager"]
    assert actions.play(DAYS[1], "resume", DAYS[1]) == whole, actions.errors
    assert actions.play(DAYS[2]) == whole, actions.errors

    copy = actions.readers_copy()
    hosted, expected = copy("export").json, unbroken.export()
    assert len(hosted["fills"]) == 2
    for part in ("runs", "fills", "nav", "positions"):
        assert hosted[part] == expected[part]
    assert [call["role"] for call in hosted["calls"] if call["status"] == "reserved"] == ["manager"]
    assert copy("verify").code == 0
    assert (actions.folder / "public" / "index.html").is_file()


def test_only_start_makes_state_and_a_halt_outlasts_its_checkout(tmp_path):
    actions = Actions(tmp_path, Fund(tmp_path / "fund"))
    assert actions.play(DAYS[0]) == {"install": "success", "pull": "failure"}
    assert "action=start" in actions.errors
    assert not git(actions.remote, "branch", "--list", "data")
    assert "failure" not in actions.play(DAYS[0], "start").values(), actions.errors
    assert "failure" not in actions.play(DAYS[0], "halt").values(), actions.errors
    assert '"value":"yes"' in git(actions.remote, "show", "data:backup/fund.jsonl")


def test_a_second_writer_is_refused_and_the_checkout_is_left_clean(tmp_path):
    actions = Actions(tmp_path, Fund(tmp_path / "fund"))
    first, second = actions.checkout(), actions.checkout()
    assert paperfund("push", "--fund", first).code == 2
    for folder, day in ((first, DAYS[0]), (second, DAYS[1])):
        assert paperfund("pull", "--start", "--fund", folder).code == 0
        assert paperfund("run", "--date", day, "--fund", folder).code == 0
    assert paperfund("push", "--fund", first).code == 0
    assert "nothing new" in paperfund("push", "--fund", first).out
    assert "was not saved" in paperfund("push", "--fund", second).err
    assert DAYS[0] in git(actions.remote, "log", "-1", "data")
    assert not git(first, "status", "--porcelain")


def test_init_adds_only_the_workflow_to_a_fund_and_never_replaces_a_working_one(tmp_path):
    fund = Fund(tmp_path, models={"default": "openai/gpt-5", "fallback": [{"name": "a/b", "api_key_env": "MY_KEY"}]})
    before = (tmp_path / "fund.toml").read_text()
    words = ("init", fund.folder, "--github", "--from-git", "https://me:token@example.invalid/me/paperfund.git@v1")
    said, written = paperfund(*words).out, (tmp_path / WORKFLOW_FILE).read_text()
    assert (tmp_path / "fund.toml").read_text() == before
    assert all(f"secrets.{key}" in written and f"gh secret set {key}" in said for key in ("OPENAI_API_KEY", "MY_KEY"))
    assert f'"{ADDRESS}"' in written
    assert "data branch is public too" in said
    assert {".env", "fund.db*"} <= set((tmp_path / ".gitignore").read_text().split())
    assert paperfund(*words).code == 2


@pytest.mark.parametrize(
    ("models", "warned"),
    [
        ({"default": "openai/mine", "base_url": "http://127.0.0.1:8080/v1"}, True),
        ({"default": "rules", "manager": "ollama_chat/qwen3"}, True),
        ({"default": "ollama_chat/qwen3", "base_url": "https://example.invalid"}, False),
        ({"default": "openai/gpt-5"}, False),
    ],
)
def test_init_warns_of_any_model_that_github_cannot_reach(tmp_path, models, warned):
    result = paperfund("init", Fund(tmp_path, models=models).folder, "--github", "--from-git", f"{ADDRESS}@v1")
    assert result.code == 0
    assert ("GitHub cannot reach a model" in result.out) == warned


def test_a_bad_address_is_refused_before_anything_is_written(tmp_path):
    assert paperfund("init", tmp_path, "--github", "--from-git", "https://a/${{ b }}").code == 2
    assert "GitHub can fetch" in paperfund("init", tmp_path, "--github", "--from-git", "git+file:///src/paperfund").err
    assert not list(tmp_path.iterdir())


def test_with_no_known_address_init_says_so_and_the_workflow_refuses(tmp_path, monkeypatch):
    monkeypatch.setattr("paperfund.ops.workflow.this_pin", Pin)
    assert "holds a placeholder" in paperfund("init", tmp_path, "--github").out
    install = next(step for step in steps_of(tmp_path / WORKFLOW_FILE) if step.get("id") == "install")
    done = subprocess.run(["bash", "-ec", install["run"]], env=os.environ | install["env"], capture_output=True)
    assert done.returncode == 1
    assert b"::error::Set PAPERFUND_GIT" in done.stdout
    assert paperfund("init", tmp_path, "--github", "--from-git", f"{ADDRESS}@v1").code == 0


def test_the_pin_comes_from_pips_note_or_the_checkout(tmp_path):
    assert installed_pin(None) == Pin()
    assert installed_pin(json.dumps({"url": ADDRESS, "vcs_info": {"commit_id": "abc"}})) == Pin(ADDRESS, "abc")
    (tmp_path / "file").touch()
    commit_all(tmp_path)
    note, head = json.dumps({"url": tmp_path.as_uri()}), git(tmp_path, "rev-parse", "HEAD")
    assert installed_pin(note) == Pin("", head)
    git(tmp_path, "remote", "add", "origin", "git@example.invalid:me/paperfund.git")
    assert installed_pin(note) == Pin(ADDRESS, head)


def test_this_repositorys_copy_matches_the_template_and_idles_without_a_fund():
    defaults = parse_settings('[fund]\nuniverse = ["AAA"]', "")
    assert OWN_COPY.read_text() == render_workflow([defaults], Pin(), date(2026, 6, 1))
    scripts = [step for step in steps_of(OWN_COPY) if "run" in step]
    assert [step["name"] for step in scripts if is_due(step["if"], {}, has_fund=False)] == ["Look for a fund"]
    assert not [step for step in scripts if "${{" in step["run"]]


def test_minilm_is_installed_from_the_lock_if_any_fund_uses_it():
    plain, minilm = (
        parse_settings(f'[fund]\nuniverse = ["AAA"]\n[memory]\nembedder = "{name}"', "")
        for name in ("hashing", "minilm")
    )
    assert "minilm" not in render_workflow([plain], Pin(), date(2026, 6, 1))
    assert "requirements.lock --extra minilm\n" in render_workflow([plain, minilm], Pin(), date(2026, 6, 1))


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_accepts_the_workflows():
    done = subprocess.run(["actionlint", *OWN_COPY.parent.iterdir()], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_league_runs_three_days_with_a_member_down_and_a_kill_and_its_site_verifies(tmp_path, desk, other_desk):
    members = {"sonnet": buying(desk, "AAA"), "other": {"models": buying(other_desk, "BBB").models(HAIKU)}}
    actions = Actions(tmp_path, League(tmp_path / "league", members | {"rules": {"models": {"default": "rules"}}}))
    whole = dict.fromkeys(["install", "pull", "Run the day", "push", "site"], "success")
    assert actions.play(DAYS[0], "start") == whole, actions.errors

    other_desk.script["bull"] = Reply("down", status=500)
    assert actions.play(DAYS[1]) == whole | {"Run the day": "failure"}, actions.errors
    assert "other did not finish its run" in (actions.folder / "public" / "index.html").read_text()
    assert paperfund("verify", actions.folder / "public").code == 0

    del other_desk.script["bull"]
    desk.script["manager"] = lambda _: actions.process.signal(signal.SIGKILL) or {}
    assert actions.play(DAYS[2], killable=True) == whole | {"Run the day": "failure"}, actions.errors
    del desk.script["manager"]
    assert actions.play(DAYS[2]) == whole, actions.errors
    assert [day_of(request) for request in desk.asked("bull")] == list(DAYS)  # nothing was bought twice

    with serving(partial(SimpleHTTPRequestHandler, directory=actions.folder / "public")) as address:
        verified = paperfund("verify", address, "--json").json
    assert (verified["replayed"], verified["unsealed"]) == (9, [])
    statuses = {
        name: [run["status"] for run in paperfund("export", "--fund", actions.folder / "league" / name).json["runs"]]
        for name in ("sonnet", "other", "rules")
    }
    assert statuses == {
        "sonnet": ["completed"] * 3,
        "other": ["completed", "failed", "completed"],
        "rules": ["completed"] * 3,
    }
    assert not git(actions.folder, "status", "--porcelain")


def test_init_writes_a_league_whose_workflow_takes_one_secret_for_each_provider(tmp_path):
    models = "anthropic/claude-sonnet-5-5,anthropic/claude-haiku-5-5,openai/gpt-5"
    said = paperfund("init", tmp_path, "--league", models, "--github", "--from-git", f"{ADDRESS}@v1").out
    assert re.findall(r"gh secret set (\w+)", said) == ["ANTHROPIC_API_KEY", "OPENAI_API_KEY"]
    assert (tmp_path / WORKFLOW_FILE).read_text().count("_API_KEY }}") == 2
    table = paperfund("league", "--fund", tmp_path, "--json").json
    assert [row["name"] for row in table["members"]] == ["sonnet-5-5", "haiku-5-5", "gpt-5"]
    assert [row["model"] for row in table["members"]] == models.split(",")


@pytest.mark.parametrize(
    ("words", "said"),
    [(["sonnet,haiku"], "provider/model"), (["rules"], "needs a model"), (["a/b", "--model", "a/c"], "leave out")],
)
def test_init_refuses_a_bad_league_before_writing(tmp_path, words, said):
    assert said in paperfund("init", tmp_path, "--league", *words).err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("remote", "url", "repository"),
    [
        ("git@github.com:Me/my.fund.git", "https://me.github.io/my.fund/", "https://github.com/Me/my.fund.git"),
        ("https://x:token@github.com/me/me.github.io", "https://me.github.io/", "https://github.com/me/me.github.io"),
        ("https://example.invalid/me/fund.git", None, None),
    ],
)
def test_init_fills_in_the_addresses_of_a_github_clone_and_not_of_one_around_it(tmp_path, remote, url, repository):
    git(tmp_path, "init")
    git(tmp_path, "remote", "add", "origin", remote)
    for folder, expected in ((tmp_path, (url, repository)), (tmp_path / "inside", (None, None))):
        assert paperfund("init", folder, "--github", "--from-git", f"{ADDRESS}@v1").code == 0
        publish = load_settings(folder).file.publish
        assert (publish.url, publish.repository) == expected


def test_init_refuses_data_that_the_runner_cannot_read(tmp_path):
    fund, github = Fund(tmp_path / "old"), ("--github", "--from-git", f"{ADDRESS}@v1")
    result = paperfund("init", tmp_path / "new", "--data", fund.folder / "data", *github)
    assert (result.code, "could not read" in result.err, (tmp_path / "new").exists()) == (2, True, False)
    fund.configure(data={"path": str(fund.folder / "data")})
    assert 'set [data] path = "data"' in paperfund("init", fund.folder, *github).err
    fund.configure(data={"path": "data"})
    fund.write(".gitignore", "*.csv\n")
    git(fund.folder, "init")
    assert "git ignores it" in paperfund("init", fund.folder, *github).err
    assert not (fund.folder / WORKFLOW_FILE).exists()
