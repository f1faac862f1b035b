PYTHON ?= python3
VENV := .venv
BIN := $(CURDIR)/$(VENV)/bin

.PHONY: demo test lint bench references

demo: $(VENV)/.base
	$(BIN)/beatwell demo

test: $(VENV)/.test
	$(BIN)/pytest

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	bash .ci/lint-scripts

bench: $(VENV)/.bench
	cd tests && $(BIN)/python -m benchmarks $(ARGS)

references: $(VENV)/.test
	cd tests && $(BIN)/python -m manual.references && $(BIN)/python -m manual.client_methods

$(VENV)/.base: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/.test $(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: $(VENV)/.base
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
