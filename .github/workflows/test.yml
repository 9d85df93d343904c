name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  STRATNET_TEST_DOWNLOAD: "1" # The Medici and bank networks, from the paper's authors.

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: make test
      - run: make wheel

  desktop:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
          cache: pip
      # The README's two commands.
      - run: python -m pip install .
      - run: python -m stratnet demo
      - run: python -m pip install --editable ".[cluster,test]"
      - run: python -m pytest --numprocesses=auto --dist=loadfile
      - run: python .ci/check_wheel.py

  lowest-versions:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install uv
      - run: make lowest
