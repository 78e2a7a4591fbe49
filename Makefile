PYTHON ?= python3
SENTORDER_CORES ?= all
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: all install test lint schema bench

all: install
	@$(BIN)/snakemake --cores $(SENTORDER_CORES) $(or $(ARGS),--quiet rules)
	$(if $(ARGS),,@$(BIN)/snakemake --cores $(SENTORDER_CORES) quick --quiet rules)

install: .venv/installed

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules

schema: install
	$(BIN)/python -c 'import json, sentorder.pipeline.settings as s; print(json.dumps(s.Settings.model_json_schema(), indent=2))' \
		> workflow/schemas/params.schema.json

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("sentorder needs Python 3.11 or newer: run make PYTHON=python3.11")'
	@echo "Installing into .venv, which takes a few minutes."
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

bench: install .venv-peers/installed
	$(BIN)/python -m benchmarks $(ARGS)

.venv-peers/installed: benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --requirement $<
	touch $@
