name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11" }
          - { os: ubuntu-latest, python: "3.12" }
          - { os: macos-latest, python: "3.12" }
          - { os: windows-latest, python: "3.12" }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Let the real clients run in a network namespace
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - if: runner.os == 'Windows'
        run: choco install make
      - if: runner.os == 'Linux'
        run: make lint PYTHON=python
      - run: make test PYTHON=python
      - name: Run the loop, with spaces and non-ASCII letters in its paths
        run: .venv/${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}/python tests/platforms/loop.py
