name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, make test-matrix, make test-matrix LEGS=race, make test-hosts]
    # The matrix unpacks Debian's packages, and the tests of the sandbox, of sudo and
    # of a full disk make namespaces. --init reaps the orphans of killed tasks.
    container:
      image: golang:1.26-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the released commit is built from history
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: scripts/apt-install bzip2
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: ${{ matrix.command }}

  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - id: programs
        run: make test-programs build
      # Each step runs even if the one before it failed, so that one run tells all.
      - name: Self-test
        run: bin/cuemux doctor --self-test
      - if: ${{ !cancelled() && steps.programs.outcome == 'success' }}
        run: make test
      - if: ${{ !cancelled() && steps.programs.outcome == 'success' }}
        run: make test-promises
