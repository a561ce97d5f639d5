# Builds and tests each change, runs the slow tests every night, and drafts a release with the zips for each tag.
# Untested: this workflow has not run on GitHub.
name: build

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  schedule:
    - cron: '17 2 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - run: .ci/run

  all-tests:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          # Spark, Flink and old Hudi releases need 17. The last version listed becomes JAVA_HOME.
          java-version: |
            17
            25
          cache: maven
      - run: SPARK_JAVA_HOME="$JAVA_HOME_17_X64" bin/test --all

  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      matrix:
        # One release of each span.
        trino: [476, 482, 483]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - name: Build the zip
        shell: bash
        run: |
          zip=$(bin/package --trino ${{ matrix.trino }} | tail -n 1)
          install -D -m 644 -t dist "$zip"
      - uses: actions/upload-artifact@v4
        with:
          name: zip-${{ matrix.trino }}
          path: dist/*.zip
          if-no-files-found: error
          compression-level: 0
          retention-days: 7

  release:
    if: github.ref_type == 'tag'
    needs: [test, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: zip-*
          merge-multiple: true
      # A published release may be immutable, so the files go into a draft, which a maintainer then publishes.
      - name: Draft a release with the zips and their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ github.ref_name }}
        run: |
          sha256sum -- *.zip >SHA256SUMS
          gh release view "$TAG" >/dev/null 2>&1 || gh release create "$TAG" --draft --verify-tag --title "$TAG" --notes "See CHANGELOG.md."
          gh release upload "$TAG" ./*.zip SHA256SUMS --clobber
