name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # The lab takes Debian 12's packages, and mounts file systems of its own.
    container:
      image: node:20-bookworm
      options: --privileged --init
    env:
      BERTH_TEST_DATA: /tmp/test-data
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install Python's venv
        run: apt-get update && apt-get install -y --no-install-recommends python3-venv
      - name: Fetch the files that the lab reads
        shell: bash
        env:
          ARCHIVE: ${{ vars.BERTH_TEST_DATA_URL }}
        run: |
          : "${ARCHIVE:?set the repository variable BERTH_TEST_DATA_URL, as CONTRIBUTING.md describes}"
          mkdir -p "$BERTH_TEST_DATA"
          curl --fail --silent --show-error --location "$ARCHIVE" | tar -xz -C "$BERTH_TEST_DATA"
      - run: .ci/run
