PYTHON ?= python3
VENV := .venv
BIN := $(abspath $(VENV))/bin
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder --realtime-retries 2

CORE := $(wildcard server/core/*.[ch]) server/core/build.py
C_FILES := $(wildcard server/core/*.[ch] server/core/tests/*.[ch] tests/core/*.c)

.PHONY: demo test test-fast lint bench references wheels

demo: $(VENV)/.base $(VENV)/.core
	$(BIN)/beatwell demo

test: $(VENV)/.test $(VENV)/.core
	$(PYTEST) $(ARGS)

test-fast: $(VENV)/.test $(VENV)/.core
	$(PYTEST) -m "not realtime" $(ARGS)

lint: $(VENV)/.dev $(VENV)/.core
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/clang-format --dry-run --Werror $(C_FILES)
	clang-tidy --quiet $(filter %.c,$(C_FILES)) -- -std=c11 -D_DEFAULT_SOURCE
	bash .ci/lint-scripts

bench: $(VENV)/.bench $(VENV)/.core
	cd tests && $(BIN)/python -m benchmarks $(ARGS)

references: $(VENV)/.test $(VENV)/.core
	cd tests && $(BIN)/python -m manual.references && $(BIN)/python -m manual.client_methods

wheels: $(VENV)/.dev
	$(BIN)/python server/core/wheels.py dist

$(VENV)/.base: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@ $(VENV)/.core

$(VENV)/.core: $(CORE) | $(VENV)/.base
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --editable .
	touch $@

$(VENV)/.test $(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: $(VENV)/.base
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
