name: Check and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # pip cannot install from a shallow clone's git URL
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: bash .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-2022, python: .venv/Scripts/python, screen: windows }
          - { os: macos-15, python: .venv/bin/python, screen: cocoa }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false # the tests read their data byte for byte
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python packaging/start.py --test -rs
      - name: The main job in a real window
        if: ${{ !cancelled() }}
        run: ${{ matrix.python }} -m pytest tests/gui/test_main_job.py
        env:
          QT_QPA_PLATFORM: ${{ matrix.screen }}

  build:
    if: github.event_name == 'workflow_dispatch' || startsWith(github.ref, 'refs/tags/')
    needs: [check, other-systems]
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux build runs only on systems as new as the one that made it.
          - { os: ubuntu-22.04, python: .venv/bin/python }
          - { os: windows-2022, python: .venv/Scripts/python }
          - { os: macos-15, python: .venv/bin/python }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os == 'Windows'
        run: choco install nsis --no-progress -y
      - run: python packaging/start.py --bundle
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y xdotool xvfb
      - run: ${{ matrix.python }} packaging/check_bundle.py
      - uses: actions/upload-artifact@v4
        with:
          name: curvefit-${{ runner.os }}
          path: dist/curvefit-*
          if-no-files-found: error
