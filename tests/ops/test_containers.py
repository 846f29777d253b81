"""The Dockerfile's and compose.yaml's own commands, run without Docker in folders that stand for the volumes."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import pytest
import yaml

from tests.support.funds import SECTORS, Fund, flat, paperfund, trading_days

CHECKOUT = Path(__file__).parents[2]
DOCKERFILE = (CHECKOUT / "Dockerfile").read_text()
SERVICES = yaml.safe_load((CHECKOUT / "compose.yaml").read_text())["services"]


def instructions(name):
    return re.findall(rf"^{name} (.*)", DOCKERFILE, re.MULTILINE)


def under(root, text):
    return re.sub(r"(?<!\S)(?=/(fund|site)\b)", str(root), text)


@contextmanager
def started(service, root):
    on_loopback = {"0.0.0.0": "127.0.0.1", "8000": "0"}
    words = [on_loopback.get(word, under(root, word)) for word in SERVICES[service]["command"]]
    env = os.environ | {"PATH": str(Path(sys.executable).parent), "PYTHONUNBUFFERED": "1"}
    folder = under(root, instructions("WORKDIR")[-1])
    with subprocess.Popen(
        words, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.communicate(timeout=60)


@pytest.mark.long
def test_the_scheduler_runs_a_day_and_the_server_shows_only_the_site_across_builds(tmp_path):
    layout = next(line for line in instructions("RUN") if line.startswith("mkdir"))
    subprocess.run(["sh", "-ec", under(tmp_path, layout)], check=True)
    today = datetime.now(UTC).date()
    days = trading_days(str(today - timedelta(days=30)), str(today))
    prices = {ticker: flat(days=days) for ticker in (*SECTORS, "SPY")}
    assert paperfund("init", tmp_path / "fund", "--model", "rules").code == 0
    fund = Fund(tmp_path / "fund", prices)
    del fund.settings["publish"]["site"]
    fund.configure()
    fund.write(".env", "MY_KEY=secret\n")

    with started("site", tmp_path) as server, started("fund", tmp_path) as scheduler:
        port = re.search(r"port (\d+)", server.stdout.readline())[1]
        said = ""
        for line in scheduler.stdout:
            said += line
            if "Next run" in line or "failed" in line:
                break
        assert "failed" not in said
        with httpx.Client(base_url=f"http://127.0.0.1:{port}") as client:
            assert "<html" in client.get("/").text, said
            assert fund("site").code == 0
            assert "<html" in client.get("/").text
            for path in ("/.env", "/fund.db", "/fund.toml", "/%2e%2e/%2e%2e/fund/.env"):
                assert client.get(path).status_code == 404
    assert scheduler.returncode == 0
    assert (fund.folder / "fund.db").is_file()
    assert not [path for path in (tmp_path / "site").rglob("*") if path.name.startswith((".env", "fund.db"))]


def test_the_server_has_only_the_sites_volume_and_neither_runs_as_root():
    assert SERVICES["fund"]["volumes"] == ["fund:/fund", "site:/site"]
    assert SERVICES["site"]["volumes"] == ["site:/site:ro"]
    assert instructions("USER")[-1].split(":")[0] not in ("0", "root")
    assert json.loads(instructions("CMD")[-1]) == SERVICES["fund"]["command"]


def test_the_build_is_sent_what_it_copies_and_nothing_else():
    rules = [line for line in (CHECKOUT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    copied = {name for line in instructions("COPY") if "--from" not in line for name in line.split()[:-1]}
    assert rules[0] == "*"
    assert {rule[1:] for rule in rules if rule.startswith("!")} == copied
    assert all((CHECKOUT / name).exists() for name in copied)


def test_compose_accepts_the_file():
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(compose[0]) or subprocess.run([*compose, "version"], capture_output=True).returncode:
        pytest.skip("Docker Compose is not installed")
    done = subprocess.run([*compose, "config", "--quiet"], cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
