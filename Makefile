PYTHON ?= python3
BIN := .venv/bin
UV_VERSION := 0.13.15
HAS_UV := .venv/.uv-$(UV_VERSION)
RUNNABLE := .venv/.runnable
READY := .venv/.ready

# Modules are compiled at their first import, which is far quicker than compiling all, if the result is kept.
unexport PYTHONDONTWRITEBYTECODE

# uv reads none of pip's settings, so this runs it with them. Its own variables win.
define UV_AS_PIP
import ast, os, subprocess, sys
listed = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
pip = dict(line.split("=", 1) for line in listed.splitlines())
names = {"index-url": "UV_INDEX_URL", "trusted-host": "UV_INSECURE_HOST", "cert": "SSL_CERT_FILE", "proxy": "ALL_PROXY"}
if "install" in sys.argv:  # a lock made from a partial index would lack other platforms' hashes
    names |= {"extra-index-url": "UV_EXTRA_INDEX_URL", "find-links": "UV_FIND_LINKS"}
    os.environ.setdefault("UV_INDEX_STRATEGY", "unsafe-first-match")  # any index may serve a locked version
for name, variable in names.items():
    for section in (":env:", "install", "global"):
        if value := ast.literal_eval(pip.get(f"{section}.{name}", "''")):
            words = [value] if name == "cert" else value.split()
            os.environ.setdefault(variable, ("," if name == "find-links" else " ").join(words))
os.execv(sys.argv[1], sys.argv[1:])
endef
export UV_AS_PIP
UV := $(BIN)/python -c "$$UV_AS_PIP" $(BIN)/uv
INSTALL := $(UV) pip install --quiet --python $(BIN)/python

.PHONY: install demo test test-long bench lint format lock uv whole-lock

install: $(READY)

demo: $(RUNNABLE)
	$(BIN)/paperfund demo

test: $(READY)
	$(BIN)/pytest -n 2 -m "not long"

test-long: $(READY)
	$(BIN)/pytest -n 2 -m long

bench: $(READY)
	for name in install backtest ageing day asking grounding; do $(BIN)/python -m benchmarks.$$name || exit; done

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# No header and no index address, so that the file is the same on every machine.
lock: $(HAS_UV)
	@$(UV) pip compile pyproject.toml --extra dev --universal --python-version 3.11 --generate-hashes \
		--no-header --quiet --output-file requirements.lock

# These two are what benchmarks/install.py compares the demo with.
uv: $(HAS_UV)

whole-lock: $(HAS_UV)
	@$(INSTALL) --require-hashes --no-deps --requirements requirements.lock

$(HAS_UV):
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "paperfund needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --only-binary :all: uv==$(UV_VERSION)
	@touch $@

# pyproject.toml picks the packages, and the lock gives their versions and hashes.
$(RUNNABLE): $(HAS_UV) requirements.lock pyproject.toml
	@echo "Installing paperfund and its locked dependencies into .venv, once."
	@$(INSTALL) --require-hashes --requirements pyproject.toml --constraints requirements.lock
	@$(INSTALL) --no-deps --build-constraints requirements.lock --editable .
	@touch $@

$(READY): $(RUNNABLE)
	@echo "Adding the test tools, once."
	@$(MAKE) --no-print-directory whole-lock
	@touch $@
