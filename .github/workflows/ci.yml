name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/cassandra-php
          key: tools-${{ hashFiles('scripts/**') }}
          restore-keys: tools-
      - run: rustup toolchain install 1.95 --component clippy,rustfmt && rustup default 1.95
      # The runner's own PHPUnit is a later one than Ubuntu's, which the tests are run with.
      - run: sudo rm -f /usr/local/bin/phpunit
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: archives
          path: target/dist
