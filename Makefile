PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo bytecode test lint manual site install-check minimum-check bench

demo: .venv/.user
	$(BIN)/python examples/demo.py

# Each worker process of a test would otherwise compile the source, where Python saves no bytecode.
bytecode: .venv/.dev
	$(BIN)/python -m compileall -q icop_pymoo

test: bytecode
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Runs the code in the README and the docs, theirs of each release, and every example.
manual: bytecode
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 tests/manual

site: .venv/.dev
	$(BIN)/mkdocs build
	$(BIN)/python .ci/check_site.py

install-check: .venv/.dev
	$(BIN)/python .ci/check_install.py

# Needs no .venv: it makes an environment with the lower bound of each dependency.
minimum-check:
	$(PYTHON) .ci/check_minimum.py

bench: .venv/.dev
	$(BIN)/python benchmarks/run.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.user: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[dev]"
	touch $@
