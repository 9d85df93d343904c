PYTHON ?= python3
BIN := .venv/bin

.PHONY: docs demo test lint

demo: .venv/installed .venv/kernels
	$(BIN)/stratnet infer dataset:sampson -o out/demo

test: .venv/installed-dev .venv/kernels lint
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

docs: .venv/installed-dev
	$(BIN)/mkdocs build --strict

lint: .venv/installed-dev docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed

# Numba does not recompile a cached kernel when one that it calls changes in another file.
.venv/kernels: $(shell grep -rl --include='*.py' 'kernel$$' src) | $(BIN)/python
	find src -name '*.nb[ic]' -delete
	touch $@
