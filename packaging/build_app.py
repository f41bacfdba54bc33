"""Build the one-folder app, and from it this system's installers, in dist/."""

import argparse
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import linux_packages
import PyInstaller.__main__
from dependencies import ROOT
from notices import qt_terms

from surecut.version import __version__

BUILD, DIST = ROOT / "build", ROOT / "dist"


def windows_installer() -> list[Path]:
    compiler = shutil.which("iscc") or r"C:\Program Files (x86)\Inno Setup 6\ISCC.exe"
    script = ROOT / "packaging" / "windows" / "surecut.iss"
    subprocess.run([compiler, "/Q", f"/DVersion={__version__}", script], check=True)
    return [DIST / f"surecut-{__version__}-windows-setup.exe"]


def macos_disk_image() -> list[Path]:
    contents = BUILD / "dmg"
    shutil.rmtree(contents, ignore_errors=True)
    subprocess.run(["ditto", DIST / "Surecut.app", contents / "Surecut.app"], check=True)
    (contents / "Applications").symlink_to("/Applications")
    image = DIST / f"surecut-{__version__}-macos-{platform.machine()}.dmg"
    create = ["hdiutil", "create", "-ov", "-format", "ULMO", "-volname", "Surecut", "-srcfolder", contents, image]
    subprocess.run(create, check=True)
    return [image]


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    spec = ROOT / "packaging" / "surecut.spec"
    PyInstaller.__main__.run(
        ["--noconfirm", "--log-level=WARN", f"--workpath={BUILD}", f"--distpath={DIST}", str(spec)]
    )
    if sys.platform == "win32":
        packages = windows_installer()
    elif sys.platform == "darwin":
        packages = macos_disk_image()
    else:
        packages = linux_packages.build(DIST / "surecut", BUILD / "deb")
    (DIST / "QT-SOURCE.txt").write_text(qt_terms() + "\n", encoding="utf-8")  # the LGPL wants it beside the packages
    for package in packages:
        print(f"{package}: {package.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
