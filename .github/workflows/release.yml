# Builds the release once, and tests those very files on each platform and in MATLAB.
#
# LICENCE: read this before you run it. MathWorks licenses MATLAB for a public repository
# automatically, and a private one needs the secret MLM_LICENSE_TOKEN. That licence excludes
# "external language interfaces", and slep calls Python from MATLAB. Ask MathWorks whether it covers
# this use. The MATLAB jobs run only when you start the workflow by hand and tick their box.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:
    inputs:
      matlab:
        description: Test in MATLAB too. MathWorks's licence for CI excludes "external language interfaces", so first check that it covers calls of Python.
        type: boolean
        default: false

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install ".[release]"
      - run: python tools/release.py dist
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist
          if-no-files-found: error

  wheel:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        python: ["3.10", "3.x"]
        system:
          - { runner: ubuntu-24.04, wheel: manylinux_2_17_x86_64 }
          - { runner: ubuntu-24.04-arm, wheel: manylinux_2_17_aarch64 }
          - { runner: windows-2025, wheel: win_amd64 }
          - { runner: macos-15-intel, wheel: macosx_11_0_x86_64 }
          - { runner: macos-15, wheel: macosx_11_0_arm64 }
    runs-on: ${{ matrix.system.runner }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: dist
      - run: python -m pip install dist/slep-*-${{ matrix.system.wheel }}.whl
      - run: python tools/check_installed.py

  # With each platform's own compiler, which on Windows is MSVC.
  source:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: dist
      - run: python -m pip install dist/slep-*.tar.gz
      - run: python tools/check_installed.py

  # As a user does it, from the archive alone. In a checkout, slep/ would hide the installed slep.
  matlab:
    if: inputs.matlab
    needs: build
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-22.04, windows-2022, macos-15-intel]
        release: [R2022b, latest]
        mode: [InProcess, OutOfProcess]
        include:
          # R2022b has no build for Apple silicon.
          - { runner: macos-15, release: latest, mode: InProcess }
          - { runner: macos-15, release: latest, mode: OutOfProcess }
        exclude:
          - { runner: macos-15-intel, release: latest }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      MLM_LICENSE_TOKEN: ${{ secrets.MLM_LICENSE_TOKEN }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: dist
      - uses: matlab-actions/setup-matlab@v3
        with:
          release: ${{ matrix.release }}
      # One command, since MATLAB's settings do not outlive a step.
      - uses: matlab-actions/run-command@v3
        with:
          command: >-
            archive = dir('dist/slep-*-matlab.zip');
            unzip(fullfile(archive.folder, archive.name));
            cd('slep-matlab');
            slep_setup('Yes', true, 'ExecutionMode', '${{ matrix.mode }}');
            cd('..');
            slep_selftest;
            python = pyenv();
            assert(python.ExecutionMode == "${{ matrix.mode }}");
