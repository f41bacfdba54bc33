"""The Debian package and the portable archive, from the one-folder app."""

import gzip
import os
import platform
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import deflate
from dependencies import PROJECT, ROOT
from desktop import APP_ID, ICON, write_icon
from notices import NOTICES

from surecut.version import __version__
from surecut_app import system_libraries

# Not those that link to a library within their wheel: they are patched in a way that strip can corrupt.
WITH_SYMBOLS = (
    *("libpython*", "python3*/lib-dynload/*.so", "llvmlite/binding/*.so", "pyarrow/*.so*"),
    *("chardet/*.so", "numba/*.so", "python_calamine/*.so", "regex/*.so", "scipy/optimize/_highspy/*.so"),
)
MAINTAINER = os.environ.get("SURECUT_MAINTAINER") or "The Surecut project <maintainers@surecut.example>"
PART_BYTES = 2**24
FOR_PYTHON = ("libexpat1", "libssl3", "libuuid1", "zlib1g")
FOR_THE_DESKTOP = ("hicolor-icon-theme", "libwayland-egl1", "libxcb-glx0", "shared-mime-info")
DESKTOP_FILES = {
    "surecut.desktop": "applications/surecut.desktop",
    "metainfo.xml": f"metainfo/{APP_ID}.metainfo.xml",
    "mime.xml": "mime/packages/surecut.xml",
}
CONTROL = """\
Package: surecut
Version: {version}
Architecture: {architecture}
Maintainer: {maintainer}
Installed-Size: {kibibytes}
Depends: {depends}
Section: science
Priority: optional
Description: classify a table at the accuracy you need
 {description}
"""


def _strip(app: Path) -> None:
    libraries = [path for pattern in WITH_SYMBOLS for path in (app / "_internal").glob(pattern)]
    subprocess.run(["strip", "--strip-unneeded", *(path for path in libraries if not path.is_symlink())], check=True)


def _make_readable(folder: Path) -> None:
    """Whatever the builder's umask was."""
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", folder], check=True)


def _depends(app: Path) -> str:
    needs = system_libraries.ALWAYS | system_libraries.ON_X11 | system_libraries.ON_WAYLAND
    packages = [package for library, package in needs.items() if not (app / "_internal" / library).exists()]
    packages += [*FOR_PYTHON, *FOR_THE_DESKTOP, system_libraries.FONT_PACKAGE]
    return ", ".join([f"libc6 (>= {platform.libc_ver()[1]})", *sorted(packages)])


def _lay_out(app: Path, tree: Path) -> None:
    def place(name: str) -> Path:
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        return tree / name

    shutil.copytree(app, place("usr/lib/surecut"), symlinks=True, copy_function=os.link)
    place("usr/bin/surecut").symlink_to("../lib/surecut/surecut")
    for source, target in DESKTOP_FILES.items():
        shutil.copyfile(ROOT / "packaging" / "linux" / source, place(f"usr/share/{target}"))
    shutil.copyfile(ICON, place("usr/share/icons/hicolor/scalable/apps/surecut.svg"))
    for pixels in (32, 48, 64, 128, 256):
        write_icon(place(f"usr/share/icons/hicolor/{pixels}x{pixels}/apps/surecut.png"), pixels)
    shutil.copyfile(app / NOTICES, place("usr/share/doc/surecut/copyright"))
    changelog = (ROOT / "packaging" / "CHANGELOG.md").read_bytes()
    place("usr/share/doc/surecut/changelog.gz").write_bytes(gzip.compress(changelog, mtime=0))


def _debian_package(app: Path, tree: Path) -> Path:
    shutil.rmtree(tree, ignore_errors=True)
    _lay_out(app, tree)
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    control = CONTROL.format(
        version=__version__,
        architecture=architecture,
        maintainer=MAINTAINER,
        kibibytes=sum(-(-path.lstat().st_size // 1024) for path in tree.rglob("*")),
        depends=_depends(app),
        description=PROJECT["description"],
    )
    (tree / "DEBIAN").mkdir()
    (tree / "DEBIAN" / "control").write_text(control, encoding="utf-8")
    _make_readable(tree)
    package = app.parent / f"surecut_{__version__}_{architecture}.deb"
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zzstd", "-z10", "--build", tree, package], check=True)
    return package


def _portable_archive(app: Path) -> Path:
    """Libdeflate packs tighter than gzip's own compressor. A gzip file may be made of parts, so use every core."""
    path = app.parent / f"surecut-{__version__}-linux-{platform.machine()}.tar.gz"
    tar = memoryview(subprocess.check_output(["tar", "-c", "--owner=0", "--group=0", "-C", app.parent, app.name]))
    parts = [tar[start : start + PART_BYTES] for start in range(0, len(tar), PART_BYTES)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        path.write_bytes(b"".join(pool.map(lambda part: deflate.gzip_compress(part, 10), parts)))
    return path


def build(app: Path, tree: Path) -> list[Path]:
    _strip(app)
    (app / "_internal" / NOTICES).rename(app / NOTICES)
    _make_readable(app)
    return [_debian_package(app, tree), _portable_archive(app)]
