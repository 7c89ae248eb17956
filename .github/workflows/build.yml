name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The bundle runs on systems as new as the one that built it, so Linux is an old one.
        os: [windows-latest, macos-latest, ubuntu-22.04]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Install the system's packages
        if: runner.os == 'Linux'
        run: sudo bash .ci/run system

      - name: Build, with a self-test for each instruction set
        run: python packaging/build.py

      - name: Self-test the archive on Linux
        if: runner.os == 'Linux'
        run: bash packaging/check_bundle.sh dist/curvesieve-*.tar.gz

      - name: Self-test on macOS
        if: runner.os == 'macOS'
        run: dist/curvesieve/curvesieve --self-test build/self-test.log

      - name: Make the installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          choco install nsis --no-progress --yes
          $env:Path += ";${env:ProgramFiles(x86)}\NSIS"
          python packaging/installer.py

      - name: Install, self-test and uninstall on Windows
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $installed = "$env:LOCALAPPDATA\Programs\CurveSieve"
          Start-Process -Wait (Get-Item dist\*-setup.exe).FullName /S
          if (-not (Test-Path HKCU:\Software\Classes\.sieve)) { throw ".sieve is not registered" }
          $test = Start-Process -Wait -PassThru "$installed\curvesieve.exe" "--self-test build\self-test.log"
          Get-Content build\self-test.log
          if ($test.ExitCode) { throw "The self-test failed" }
          Start-Process -Wait "$installed\uninstall.exe" /S
          if (Test-Path $installed) { throw "The uninstaller left files behind" }

      - uses: actions/upload-artifact@v4
        with:
          name: curvesieve-${{ runner.os }}
          path: dist/curvesieve-*
          if-no-files-found: error
