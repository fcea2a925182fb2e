name: publish

on:
  workflow_dispatch:
    inputs:
      release_version:
        description: The release, such as 1.19.5+opencodez.2
        required: true
        type: string
      binary_version:
        description: What --version prints; empty for the release version
        type: string
      draft:
        description: Leave the release as a draft
        type: boolean
        default: false

permissions:
  contents: read

concurrency: publish

env:
  RELEASE_VERSION: ${{ inputs.release_version }}
  BINARY_VERSION: ${{ inputs.binary_version }}
  RELEASE_REPO: ${{ github.repository }}

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
        # The oldest C library that a release runs on is that of the system that built it.
        include:
          - { runner: ubuntu-24.04, container: "node:22-bookworm" }
          - { runner: ubuntu-24.04-arm, container: "node:22-bookworm" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: release/notes "$RELEASE_VERSION"
      - run: release/build "$RELEASE_VERSION" "$BINARY_VERSION"
        env:
          RELEASE_KEY: ${{ vars.RELEASE_KEY }}
      - run: release/verify "$RELEASE_VERSION" "$BINARY_VERSION"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/opencodez-*
          if-no-files-found: error
      - if: matrix.runner == 'ubuntu-24.04'
        uses: actions/upload-artifact@v4
        with:
          name: installers
          path: dist/install.*
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: release/sums
        env:
          RELEASE_SIGNING_KEY: ${{ secrets.RELEASE_SIGNING_KEY }}
      - uses: actions/attest-build-provenance@v2
        with:
          subject-checksums: dist/SHA256SUMS
      - run: release/publish "$RELEASE_VERSION" "$BINARY_VERSION" "$DRAFT"
        env:
          DRAFT: ${{ inputs.draft }}
          GH_TOKEN: ${{ github.token }}
          RELEASE_KEY: ${{ vars.RELEASE_KEY }}
