PYTHON ?= python3
BIN := .venv/bin
# Python compiles a module when it is first imported, and most never are. It must keep the result.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/pip install --quiet --no-compile --editable

.PHONY: demo test pytest long lowest lint docs wheel benchmarks

demo: .venv/installed
	$(BIN)/stratnet demo

test: .venv/installed-dev
	$(MAKE) --no-print-directory --jobs=2 lint pytest

pytest: .venv/installed-dev
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

long: .venv/installed-dev
	$(BIN)/pytest -m long

# The run-time dependencies at their lower bounds, with current test tools. It needs uv.
lowest:
	uv venv --clear --python $(PYTHON) out/lowest
	uv pip compile --quiet --python out/lowest --resolution lowest-direct --only-binary :all: \
		--extra cluster pyproject.toml > out/lowest/pins.txt
	uv pip install --python out/lowest --constraint out/lowest/pins.txt --editable '.[cluster,test]'
	NUMBA_CACHE_DIR=$(CURDIR)/out/lowest/cache out/lowest/bin/pytest --numprocesses=auto --dist=loadfile

docs: .venv/installed-dev
	$(BIN)/mkdocs build --strict

lint: .venv/installed-dev docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: | $(BIN)/python
	$(BIN)/python .ci/check_wheel.py

benchmarks: .venv/installed-dev .venv/installed-bench
	$(BIN)/python benchmarks/run.py
	$(BIN)/python benchmarks/shapes.py --page docs/performance.md

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(INSTALL) '.[$*]'
	touch $@ .venv/installed
