name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.system }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.system }}-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu, windows, macos]
        python: ["3.11", "3.x"]
        # Each runner comes with Chrome and Firefox.
        include:
          - system: ubuntu
            browser: /usr/bin/google-chrome
            firefox: /usr/bin/firefox
          - system: windows
            browser: C:\Program Files\Google\Chrome\Application\chrome.exe
            firefox: C:\Program Files\Mozilla Firefox\firefox.exe
          - system: macos
            browser: /Applications/Google Chrome.app/Contents/MacOS/Google Chrome
            firefox: /Applications/Firefox.app/Contents/MacOS/firefox
    env:
      CI: "" # so that the tests which need a proxy or LibreOffice skip, where a runner has none
      BOLINE_CHROMIUM: ${{ matrix.browser }}
      BOLINE_FIREFOX: ${{ matrix.firefox }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
      - run: python -m pip install --constraint constraints.txt --editable ".[dev]"
      - run: python -m pytest --numprocesses auto -ra
      - run: python -m pytest --numprocesses auto -ra -m browser
