name: GPU parity

# Only pushes start this, and only people with write access can push. A pull request, whose code may
# come from a fork, must never reach the self-hosted runner.
on:
  push:
    branches: ["**"]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: gpu-${{ github.ref }}
  cancel-in-progress: true

jobs:
  bundle:
    runs-on: ubuntu-22.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: cargo xtask gpu-bundle
      - uses: actions/upload-artifact@v7
        with:
          name: gpu-bundle
          path: target/gpu-bundle/all.tar.xz
          retention-days: 3

  parity:
    needs: bundle
    # The runner needs a driver and compute-sanitizer, but no Rust.
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 30
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: gpu-bundle
      - run: |
          rm -rf all results
          tar -xf all.tar.xz
          all/run test memcheck racecheck
