"""The terms of everything that the app carries, gathered from the very files that go into it."""

import platform
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from dependencies import ROOT, needed_distributions
from qt_source import source_archives

from surecut.encoders.download import REPOSITORY
from surecut.encoders.record import STANDARD
from surecut.table.samples import SAMPLES

NOTICES = "THIRD-PARTY-NOTICES.txt"
LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
QT_TERMS = """\
Surecut uses Qt and Qt for Python (PySide6 and Shiboken6) {version}, copyright The Qt Company Ltd and other
contributors, under version 3 of the GNU Lesser General Public License. That licence, and the GNU General Public License
that it builds on, are given in full in the app's THIRD-PARTY-NOTICES.txt.

They are unmodified shared libraries, in the folders PySide6 and shiboken6 of the app. You may replace them with
compatible versions of your own, and may reverse engineer Surecut to debug such changes.

Their complete source code, with its build scripts and the terms of the components within it, is in these archives.
They are offered free of charge beside Surecut's packages, and by The Qt Company:

{archives}

The components within Qt are listed at https://doc.qt.io/qt-6/licenses-used-in-qt.html"""
ENCODER_TERMS = f"""\
By Nils Reimers and the Sentence Transformers project, under the Apache License 2.0, which follows. It was converted to
ONNX and quantised by Xenova, and is included unmodified from https://huggingface.co/{REPOSITORY}"""


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()


def _licence(name: str) -> str:
    return _read(ROOT / "packaging" / "licences" / f"{name}.txt")


def qt_terms() -> str:
    return QT_TERMS.format(version=metadata.version("PySide6_Essentials"), archives="\n".join(source_archives()))


def _distribution_terms(distribution: metadata.Distribution) -> str:
    files = [
        file
        for file in distribution.files or []
        if LICENCE_FILE.search(file.name) and file.suffix not in (".py", ".pyc") and "tests" not in file.parts
    ]
    stated = distribution.metadata.get("License-Expression") or distribution.metadata.get("License")
    texts = dict.fromkeys(_read(Path(str(file.locate()))) for file in files)
    if not texts and not stated:
        raise SystemExit(f"{distribution.name} states no licence, so it cannot go into the app.")
    return "\n\n".join(texts) or f"Licence: {stated}"


def debian_package_of(library: str) -> str:
    """By name and folder, as /lib and /usr/lib are one place to the system and two to dpkg."""
    pattern = "*/" + "/".join(Path(library).parts[-2:])
    return subprocess.check_output(["dpkg-query", "--search", pattern], text=True).partition(":")[0]


def _sections(system_libraries: list[str]) -> Iterator[tuple[str, str]]:
    yield "Sample data", "\n".join(f"{sample.title}: {sample.credit}. {sample.terms}." for sample in SAMPLES)
    yield f"The sentence encoder {STANDARD.name}", f"{ENCODER_TERMS}\n\n{_licence('Apache-2.0')}"
    yield "Qt", qt_terms()
    for name in ("LGPL-3.0", "GPL-3.0"):
        yield name, _licence(name)
    yield "ICU, which comes with Qt on Linux", _licence("ICU-73")
    homes = (sysconfig.get_path("stdlib"), sys.base_prefix)
    python_terms = next(path for home in homes for path in Path(home).glob("LICENSE*"))
    yield f"Python {platform.python_version()}", _read(python_terms)
    for name, distribution in sorted(needed_distributions().items(), key=lambda item: item[0].lower()):
        yield f"{name} {distribution.version}", _distribution_terms(distribution)
    yield "The PyInstaller boot loader", _distribution_terms(metadata.distribution("pyinstaller"))
    for package in sorted(set(map(debian_package_of, system_libraries))):
        yield package, _read(Path("/usr/share/doc", package, "copyright"))


def write_notices(folder: Path, system_libraries: list[str]) -> Path:
    rule = "=" * 80
    sections = [f"{rule}\n{title}\n{rule}\n\n{text}\n" for title, text in _sections(system_libraries)]
    path = folder / NOTICES
    path.write_text("\n".join(["Surecut carries the following work of others.\n", *sections]), encoding="utf-8")
    return path
