name: Checks

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        task: [lint, test]
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: packaging/constraints.txt
      - uses: ./.github/actions/qt-libraries
        if: matrix.task == 'test'
      - name: Fetch the sentence encoder, so that no test skips for want of it
        if: matrix.task == 'test'
        run: SURECUT_HOME=.encoder_cache python packaging/run.py encoder install
      - run: python packaging/run.py ${{ matrix.task }}
