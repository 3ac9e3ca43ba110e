# Builds the packages and the image. A tag such as v0.2.0 also drafts a release that holds them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      fail-fast: false
      matrix:
        system: ["debian:12", "debian:13", "ubuntu:24.04"]
        arch: [amd64, arm64]
    runs-on: ${{ matrix.arch == 'arm64' && 'ubuntu-24.04-arm' || 'ubuntu-24.04' }}
    timeout-minutes: 60
    env:
      SYSTEM: ${{ matrix.system }}
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build the package
        run: |
          docker build --target package --build-arg "BASE=$SYSTEM" --tag package .
          docker cp "$(docker create package):/package" build
          mkdir dist
          cp build/*.deb "dist/agent-loops_${SYSTEM/:/-}_$ARCH.deb"
      - name: Install it on a bare system, and check it with that system's lintian
        run: |
          docker run --rm --volume "$PWD/dist:/dist:ro" --env DEBIAN_FRONTEND=noninteractive "$SYSTEM" sh -ec '
            apt-get update
            apt-get install -y --no-install-recommends /dist/*.deb
            loops --version
            apt-get install -y --no-install-recommends lintian
            lintian --fail-on error /dist/*.deb'
      - name: Build the image, and start it
        if: matrix.system == 'debian:13'
        run: |
          LOOPS_PACKAGE=$(echo build/*.deb) docker compose up --build --wait
          docker compose down
          docker save agent-loops | gzip >"dist/agent-loops_image_$ARCH.tar.gz"
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ strategy.job-index }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: dist-*
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum agent-loops_* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag \
            --notes "CHANGELOG.md has the changes, and the steps of an upgrade." agent-loops_* SHA256SUMS
