name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: ~/.cache/ccache
          key: ccache-${{ matrix.runner }}-${{ github.sha }}
          restore-keys: ccache-${{ matrix.runner }}-
      - name: Let bubblewrap and mmdebstrap make namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ./run test
      - run: ./run test --compose

  lint:
    runs-on: ubuntu-24.04
    container: debian:12  # Ubuntu 24.04 lacks clang-tidy 22.
    timeout-minutes: 90
    steps:
      - name: Install git, with which the linters find their files
        run: |
          apt-get update && apt-get install -y --no-install-recommends ca-certificates git
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: ./run lint
