# The same scripts that run on any other machine.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  run:
    name: ${{ matrix.script }}
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        script: [.ci/run, ./run test-arm, ./run reference, ./run wheel]
    defaults:
      run:
        shell: bash
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git make python3-dev python3-pip
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: ${{ matrix.script }}
      - if: matrix.script == './run wheel'
        uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
