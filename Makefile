# Each target sets up what it needs in .venv, from the versions in constraints.txt.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e
PINS := pyproject.toml constraints.txt
SIDE_BY_SIDE := $(MAKE) --silent --no-print-directory --jobs=2

ifeq ($(shell uname -s),Linux)
TORCH_SIZE := echo "On Linux, pip's usual torch comes with about 3 GB of CUDA libraries." \
	"For the small CPU build, press Ctrl-C and see docs/installing.md."
endif

.PHONY: train play test lint docs bench install

train:
	+@$(SIDE_BY_SIDE) .venv/has-train .venv/compiled-training
	$(BIN)/crib train $(ARGS)

# The table compiles while the first cards are looked at, so nothing is compiled here.
play: .venv/has-base
	$(BIN)/crib play $(ARGS)

test: install $(if $(shell command -v npm),node_modules/.ready)
	@$(BIN)/python tests/browsers.py
	$(BIN)/python -m pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/has-all node_modules/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	node_modules/.bin/eslint .
	node_modules/.bin/prettier --check agents/crib_agents/table/web docs/examples/*.js

docs: .venv/has-docs
	$(BIN)/mkdocs $(or $(ARGS),build)

bench: install
	$(BIN)/python benchmarks/run.py $(ARGS)

install:
	+@$(SIDE_BY_SIDE) .venv/has-all .venv/compiled-all

$(BIN)/python:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("crib-env needs Python 3.11 to 3.14. Name one with PYTHON=...")'
	$(PYTHON) -m venv .venv

node_modules/.ready: package-lock.json
	npm ci --silent --no-audit --no-fund
	@touch $@

.venv/has-base: $(PINS) | $(BIN)/python
	@echo "Installing crib-env into .venv. This takes a minute, once."
	$(INSTALL) .
	@touch $@

.venv/has-docs: $(PINS) | .venv/has-base
	$(INSTALL) ".[docs]"
	@touch $@

.venv/has-train: $(PINS) | .venv/has-base
	@echo "Installing torch, and compiling the game meanwhile. This takes a few minutes, once."
	@$(TORCH_SIZE)
	$(INSTALL) ".[train]"
	@touch $@

.venv/has-all: $(PINS) | .venv/has-base
	@echo "Installing torch and the test tools. This takes a few minutes, once."
	@$(TORCH_SIZE)
	$(INSTALL) ".[train,cluster,onnx,openspiel,docs,dev]"
	@touch .venv/has-docs .venv/has-train $@

# The path is given since pip takes the package away for a moment. If this fails, first use compiles.
.venv/compiled-%: $(PINS) | .venv/has-base
	-PYTHONPATH=.:agents $(BIN)/python .ci/kernels.py $* && touch $@
