name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: python:3.14-bookworm
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run

  # Without Ray, which supports clusters only on Linux.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: windows-latest
            chrome: C:\Program Files\Google\Chrome\Application\chrome.exe
          - system: macos-latest
            chrome: /Applications/Google Chrome.app/Contents/MacOS/Google Chrome
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    env:
      CSDA_CHROMIUM: ${{ matrix.chrome }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - run: python -m pip install -e ".[train,dev]"
      - run: python -m pytest
      - run: csda demo -o demo

  # The plain install at the lowest versions that it allows. Tests that need an extra skip.
  lowest-versions:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      CSDA_CHROMIUM: google-chrome
      UV_SYSTEM_PYTHON: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - run: python -m pip install uv
      - run: uv pip install --resolution lowest-direct -e .
      - run: uv pip freeze --exclude-editable > versions.txt
      - run: uv pip install --constraints versions.txt -e ".[dev]"
      - run: python -m pytest
