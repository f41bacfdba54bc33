"""Where the source of the app's Qt is. The LGPL wants it offered with the packages: run this to fetch it into dist/."""

import urllib.request
from importlib import metadata

from dependencies import ROOT
from PySide6.QtCore import qVersion

QT_MODULES = ("qtbase", "qtimageformats", "qtsvg", "qtwayland")
SERVER = "https://download.qt.io"


def source_archives() -> list[str]:
    qt, pyside = qVersion(), metadata.version("PySide6_Essentials")
    modules = f"{SERVER}/archive/qt/{qt.rpartition('.')[0]}/{qt}/submodules"
    bindings = f"{SERVER}/official_releases/QtForPython/pyside6/PySide6-{pyside}-src"
    return [
        *(f"{modules}/{module}-everywhere-src-{qt}.tar.xz" for module in QT_MODULES),
        f"{bindings}/pyside-setup-everywhere-src-{pyside}.tar.xz",
    ]


if __name__ == "__main__":
    (ROOT / "dist").mkdir(exist_ok=True)
    for address in source_archives():
        print(urllib.request.urlretrieve(address, ROOT / "dist" / address.rpartition("/")[2])[0])
