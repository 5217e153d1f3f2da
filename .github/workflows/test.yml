name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  official-images:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { nifi: 2.3.0, node: 20 }
          - { nifi: 2.11.0, node: 24 }
    # MiNiFi C++ is left out, and its suites skip: they need ListenHTTP, which its official image is built without.
    env:
      NIFI_TESTKIT_NIFI_IMAGE: apache/nifi:${{ matrix.nifi }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 21
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: docker pull "$NIFI_TESTKIT_NIFI_IMAGE"
      - run: npm run images -- salutation jdbc
      - run: npm run build && node dist/cli/main.js images nifi
      - run: npm test
