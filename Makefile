# Each target sets up what it needs in .venv, from the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e
PINS := pyproject.toml constraints.txt

.PHONY: train test lint bench install

train: .venv/has-train
	$(BIN)/crib train $(ARGS)

test: .venv/has-all
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/has-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/has-all
	$(BIN)/python benchmarks/run.py $(ARGS)

install: .venv/has-all

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("crib-env needs Python 3.11 or newer. Name one with PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/has-train: $(PINS) | $(BIN)/python
	@echo "Installing crib-env and torch into .venv. This takes a few minutes, once."
	$(INSTALL) ".[train]"
	@touch $@

.venv/has-all: $(PINS) | $(BIN)/python
	@echo "Installing crib-env, torch and the test tools into .venv. This takes a few minutes, once."
	$(INSTALL) ".[train,dev]"
	@touch .venv/has-train $@
