# A tag v<version> builds, tests and packages sctl on every system, and drafts a release. A manual run does all but draft.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  SCTL_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}

jobs:
  build:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # Debian 12's C library is older than the runners', so what is built there runs on more systems.
          - { name: linux-x86_64, runner: ubuntu-24.04, image: "debian:12" }
          - { name: linux-arm64, runner: ubuntu-24.04-arm, image: "debian:12" }
          - { name: darwin-x86_64, runner: macos-15-intel }
          - { name: darwin-arm64, runner: macos-15 }
          - { name: windows-x86_64, runner: windows-2025 }
          - { name: windows-arm64, runner: windows-11-arm }
    runs-on: ${{ matrix.runner }}
    # With no image, the job runs on the runner itself.
    container:
      image: ${{ matrix.image || '' }}
      options: --init --shm-size 2g
    timeout-minutes: 120
    steps:
      - name: Give the container Git
        if: runner.os == 'Linux'
        run: |
          apt-get update
          apt-get install -y --no-install-recommends git ca-certificates
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Check the tag against the version
        if: github.ref_type == 'tag'
        run: |
          source scripts/lib/setup.sh
          version=$(workspace_field version)
          [ "$GITHUB_REF_NAME" = "v$version" ] || fail "the tag is $GITHUB_REF_NAME, but Cargo.toml says $version"
      - name: Test
        run: scripts/test
      - name: Package
        run: scripts/package
      - name: Install with the install script
        run: node --test tests/install/dist.mjs
      - name: Install the .deb, and use it
        if: runner.os == 'Linux'
        run: |
          apt-get install -y ./target/dist/*.deb
          SCTL_BIN_DIR=/usr/bin node --test --test-concurrency=1 tests/desktop/{first-run,lifecycle}.test.mjs
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.name }}
          path: target/dist
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: built
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          mkdir release
          cp built/*/sctl-*-{linux,darwin,windows}-* built/linux-x86_64/{install.*,sctl-browser-extension-*} release
          cd release
          sha256sum -- * >../checksums.txt
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "sctl ${GITHUB_REF_NAME#v}" \
            --notes "$SCTL_REPOSITORY/blob/$GITHUB_REF_NAME/CHANGELOG.md" ./* ../checksums.txt
