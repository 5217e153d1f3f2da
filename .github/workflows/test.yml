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
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    env:
      NIFI_TESTKIT_NIFI_IMAGE: apache/nifi:2.3.0
      NIFI_TESTKIT_MINIFI_CPP_IMAGE: apache/nifi-minifi-cpp:0.99.2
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
      - run: docker pull "$NIFI_TESTKIT_NIFI_IMAGE" && docker pull "$NIFI_TESTKIT_MINIFI_CPP_IMAGE"
      - run: npm run images -- salutation jdbc
      - run: npm test
