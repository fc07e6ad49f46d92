name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      mac:
        description: The label of the Mac to run on
        default: macos-15

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, "${{ inputs.mac || 'macos-15' }}"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: make test
      # Metal's tests skip on the virtual GPU of a hosted Mac. This shows whether they could run.
      - name: List the devices
        if: ${{ !cancelled() }}
        run: build/ingot devices
