PYTHON ?= python3
BIN := .venv/bin
# Each process loads the local models, which take about a gigabyte.
PYTEST := $(BIN)/python -m pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: demo test test-live check

demo: .venv/.runs
	@$(BIN)/python examples/demo.py

test: .venv/.tests
	$(PYTEST)

# Needs real servers and a browser: docs/development.md names them.
test-live: .venv/.tests
	$(PYTEST) -m live

check: .venv/.tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runs: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.tests: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@ .venv/.runs
