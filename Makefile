# Each target sets up what it needs in .venv, from the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e
PINS := pyproject.toml constraints.txt

.PHONY: train play test lint bench install

train: .venv/has-train
	$(BIN)/crib train $(ARGS)

play: .venv/has-base
	$(BIN)/crib play $(ARGS)

test: .venv/has-all $(if $(shell command -v npm),node_modules/.ready)
	$(BIN)/python -m pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/has-all node_modules/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	node_modules/.bin/eslint .
	node_modules/.bin/prettier --check agents/crib_agents/table/web docs/examples/*.js

bench: .venv/has-all
	$(BIN)/python benchmarks/run.py $(ARGS)

install: .venv/has-all

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("crib-env needs Python 3.11 or newer. Name one with PYTHON=...")'
	$(PYTHON) -m venv .venv

node_modules/.ready: package-lock.json
	npm ci --silent --no-audit --no-fund
	@touch $@

.venv/has-base: $(PINS) | $(BIN)/python
	@echo "Installing crib-env into .venv. This takes a minute, once."
	$(INSTALL) .
	@touch $@

.venv/has-train: $(PINS) | $(BIN)/python
	@echo "Installing crib-env and torch into .venv. This takes a few minutes, once."
	$(INSTALL) ".[train]"
	@touch .venv/has-base $@

.venv/has-all: $(PINS) | $(BIN)/python
	@echo "Installing crib-env, torch and the test tools into .venv. This takes a few minutes, once."
	$(INSTALL) ".[train,cluster,onnx,openspiel,dev]"
	@touch .venv/has-base .venv/has-train $@
