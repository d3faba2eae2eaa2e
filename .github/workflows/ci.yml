name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: "0"
  # The rust-version of Cargo.toml.
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal -c clippy -c rustfmt
      - run: ci/setup
      - run: cargo fmt --all --check
      - run: cargo clippy --workspace --all-targets --locked -- -D warnings
      - run: ci/imports
      - run: ci/python --check
      - run: ci/pages --check
      - run: ci/audit
      - run: ci/install-check crates examples

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      # Golden frames and fixtures are compared byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: runner.os == 'Linux'
        run: ci/test
      # The tests of the whole binary are written for Linux.
      - if: runner.os != 'Linux'
        run: cargo test --workspace --exclude padlink --locked

  released:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      # The released commits are built from the history.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: ci/setup
      - run: ci/released

  build-linux:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    # Debian 12, whose glibc is old enough.
    container: rust:1.95.0-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$PWD"
      - run: ci/deb
      - run: ci/install-check tarball deb
      - uses: actions/upload-artifact@v4
        with:
          name: padlink-linux-${{ runner.arch }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.deb
          if-no-files-found: error

  build-windows:
    runs-on: ubuntu-24.04
    container: rust:1.95.0-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$PWD"
      - run: ci/wine
      - run: ci/package windows
      - uses: actions/upload-artifact@v4
        with:
          name: padlink-windows-x86_64
          path: |
            target/dist/*.zip
            target/dist/*-setup.exe
          if-no-files-found: error

  build-macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --release --locked -p padlink
      - run: target/release/padlink demo
      - name: Pack
        run: |
          name=padlink-$(cargo pkgid -p padlink | sed 's/.*[#@]//')-macos-aarch64
          mkdir -p "target/dist/$name"
          cp target/release/padlink LICENSE-* "target/dist/$name"
          ci/packaging/notices aarch64-apple-darwin >"target/dist/$name/THIRD-PARTY"
          cd target/dist
          7z a "$name.zip" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: padlink-macos-aarch64
          path: target/dist/*.zip
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [lint, test, released, build-linux, build-windows, build-macos]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum padlink* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes padlink* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
