name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Built in a container with glibc 2.31, so that the binary also loads on older distributions.
          - { platform: linux-x64-gnu, os: ubuntu-latest, image: 'buildpack-deps:bullseye' }
          - { platform: linux-arm64-gnu, os: ubuntu-24.04-arm, image: 'buildpack-deps:bullseye' }
          - { platform: linux-x64-musl, os: ubuntu-latest, image: 'node:26-alpine' }
          - { platform: darwin-arm64, os: macos-latest }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: win32-x64-msvc, os: windows-latest, rustflags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.image }}
    env:
      PLATFORM: ${{ matrix.platform }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - if: endsWith(matrix.platform, 'musl')
        shell: sh
        run: apk add bash build-base curl git linux-headers
      - uses: actions/checkout@v7
      - if: ${{ !endsWith(matrix.platform, 'musl') }}
        uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: '1.100'
      - run: npm run build
      - name: Run the test suite
        if: endsWith(matrix.platform, 'gnu') || startsWith(matrix.platform, 'darwin')
        run: npm test
      - name: Install and test the packed platform package
        run: |
          npx napi create-npm-dirs
          mv "lib/hook-runner.$PLATFORM.node" "npm/$PLATFORM/"
          mkdir ../consumer
          HOOK_RUNNER_SKIP_BUILD=1 npm pack --pack-destination ../consumer . "./npm/$PLATFORM"
          cd ../consumer
          npm init --yes
          npm install ./*.tgz
          npx hook-runner test
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: npm/${{ matrix.platform }}/*.node
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: node scripts/install-tools.js
      - uses: actions/download-artifact@v8
        with:
          path: artifacts
      - name: Publish the platform packages, then the package that depends on them
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          version=$(node -p 'require("./package.json").version')
          test "v$version" = "$GITHUB_REF_NAME"
          npm config set "$(npm config get registry | sed 's/^https://'):_authToken" "$NODE_AUTH_TOKEN"
          npx napi create-npm-dirs
          npx napi artifacts
          # Publishes npm/*, and adds those packages to optionalDependencies.
          npx napi pre-publish --tag-style npm --no-gh-release
          npm pkg delete scripts
          npm publish --access public
