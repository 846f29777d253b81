PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: install demo test bench lint format lock

install: $(READY)

demo: $(READY)
	$(BIN)/paperfund demo

test: lint
	$(BIN)/pytest -n 2

bench: $(READY)
	$(BIN)/python -m benchmarks.grounding
	$(BIN)/python -m benchmarks.day
	$(BIN)/python -m benchmarks.backtest
	$(BIN)/python -m benchmarks.asking

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(READY)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# Needs uv. No header and no index address, so that the file is the same on every machine.
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --generate-hashes \
		--no-header --quiet --output-file requirements.lock

$(READY): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "paperfund needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	@echo "Installing the locked dependencies into .venv; this takes a minute or two, once."
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --require-hashes --no-deps --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
