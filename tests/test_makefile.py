"""How the Makefile calls uv. A script that notes its settings stands in for uv."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
PIP_CONF = """[global]
index-url = https://global.invalid/simple
extra-index-url =
    https://a.invalid/simple
    https://b.invalid/simple
[install]
index-url = https://install.invalid/simple
"""


def settings_of_uv(folder, target, **variables):
    (folder / "pip.conf").write_text(PIP_CONF)
    for name, script in (("python", f'exec "{sys.executable}" "$@"'), ("uv", "env")):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    env = {"PATH": os.environ["PATH"], "PIP_CONFIG_FILE": str(folder / "pip.conf")} | variables
    words = ["make", "--file", CHECKOUT / "Makefile", target, f"BIN={folder}", "HAS_UV=pip.conf"]
    said = subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True, check=True).stdout
    return dict(re.findall(r"^(UV_\w+)=(.*)", said, re.MULTILINE))


@pytest.mark.parametrize(
    ("variables", "index"),
    [
        ({}, "https://install.invalid/simple"),
        ({"PIP_INDEX_URL": "https://pip.invalid/?a=b"}, "https://pip.invalid/?a=b"),
        ({"PIP_INDEX_URL": "https://pip.invalid", "UV_INDEX_URL": "https://uv.invalid"}, "https://uv.invalid"),
    ],
)
def test_uv_installs_from_pips_indexes_unless_it_has_its_own(tmp_path, variables, index):
    settings = settings_of_uv(tmp_path, "whole-lock", **variables)
    assert settings["UV_INDEX_URL"] == index
    assert settings["UV_EXTRA_INDEX_URL"] == "https://a.invalid/simple https://b.invalid/simple"


def test_the_lock_is_made_from_the_main_index_alone(tmp_path):
    settings = settings_of_uv(tmp_path, "lock")
    assert settings["UV_INDEX_URL"] == "https://install.invalid/simple"
    assert "UV_EXTRA_INDEX_URL" not in settings


@pytest.mark.parametrize("name", ["Dockerfile", "paperfund/ops/templates/fund.yml"])
def test_every_way_of_installing_pins_the_same_uv(name):
    pinned = re.findall(r"UV_VERSION := (\S+)", (CHECKOUT / "Makefile").read_text())
    assert re.findall(r"uv==(\S+)", (CHECKOUT / name).read_text()) == pinned != []
