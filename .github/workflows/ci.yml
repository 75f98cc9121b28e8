name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    # .ci/run installs Debian's packages as root. The sandbox's and the chaos tests make namespaces and mounts.
    container:
      image: golang:1.26-trixie
      options: --privileged --init
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$PWD" && .ci/run
