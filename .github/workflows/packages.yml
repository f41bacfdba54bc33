name: Packages

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu that Qt supports, as the app runs only on systems as new as the one that built it.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - uses: ./.github/actions/qt-libraries
        if: runner.os == 'Linux'
      - name: Install Inno Setup
        if: runner.os == 'Windows'
        shell: pwsh
        run: choco install innosetup --no-progress -y
      - name: Install OpenMP for LightGBM
        if: runner.os == 'macOS'
        run: brew install libomp

      - name: Build
        run: python packaging/run.py build
        env:
          SURECUT_MAINTAINER: ${{ vars.SURECUT_MAINTAINER }}
      - name: Fetch Qt's source, to offer beside the packages
        if: runner.os == 'Linux'
        run: .venv/bin/python packaging/qt_source.py

      - name: Install the Debian package and test it
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y ./dist/surecut_*.deb
          surecut self-test
      - name: Run the installer and test the app
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $setup = (Get-Item dist\*-setup.exe).FullName
          Start-Process $setup -Wait -ArgumentList '/VERYSILENT', '/SUPPRESSMSGBOXES', "/DIR=$env:RUNNER_TEMP\Surecut"
          & "$env:RUNNER_TEMP\Surecut\surecut.exe" self-test
      - name: Mount the disk image and test the app
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg -mountpoint "$RUNNER_TEMP/image"
          "$RUNNER_TEMP/image/Surecut.app/Contents/MacOS/surecut" self-test

      - uses: actions/upload-artifact@v5
        with:
          name: surecut-${{ runner.os }}
          if-no-files-found: error
          path: |
            dist/*.deb
            dist/*.tar.gz
            dist/*-setup.exe
            dist/*.dmg
            dist/*.tar.xz
            dist/QT-SOURCE.txt
