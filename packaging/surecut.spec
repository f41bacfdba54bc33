# The one-folder app for Linux, Windows and macOS. Build it with: python3 packaging/run.py build
import os
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

sys.path.insert(0, SPECPATH)
from dependencies import OWN_PACKAGES, ROOT, unneeded_modules
from desktop import APP_ID, FILE_TYPES, write_icon
from notices import write_notices
from surecut.encoders.download import install_standard
from surecut.version import __version__

WORK = Path(workpath)
UNUSED_MODULES = [
    *("_curses", "_tkinter", "lib2to3", "pydoc_data", "readline", "sqlite3", "tkinter"),
    *("PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtUiTools", "pyqtgraph.examples", "pyqtgraph.opengl"),
    *("numba.np.ufunc.omppool", "numba.np.ufunc.tbbpool", "numba.tests"),
    *("pyarrow._azurefs", "pyarrow._flight", "pyarrow._gcsfs", "pyarrow._s3fs", "pyarrow.flight", "pyarrow.tests"),
    *("scipy.cluster", "scipy.io._fast_matrix_market._fmm_core", "scipy.signal"),
    *("sklearn.cluster", "sklearn.decomposition", "sklearn.ensemble", "sklearn.neighbors", "sklearn.tree"),
]
UNUSED_FILES = re.compile(
    r"^pyarrow/(include|includes|src|tests)/|\.(pxd|pxi|pyi|pyx|tp)$|^sklearn/datasets/(images|tests)/"
    r"|arrow_(python_)?(azure|flight|gcs|s3)|^pyarrow/libarrow_python[a-z_]*\.so(\.\d+\.\d+\.\d+)?$"
    r"|^PySide6/(Qt/)?translations/|opengl32sw"
    r"|^onnxruntime/capi/libonnxruntime\.so"  # Python's module holds a copy of its own
    r"|/plugins/(egldeviceintegrations|generic|networkinformation|tls)/"
    r"|q(eglfs|gtk3|linuxfb|minimalegl|pdf|tga|tiff|tvirtualkeyboardplugin|vkkhrdisplay|vnc|wbmp|webp)\."
    r"|Qt6?(EglFS|EglFs|Network|Pdf|Qml|Quick|VirtualKeyboard)"
)
# Linux libraries that desktops often lack or name differently. All others come from the system, as a copy of ours
# would clash with its graphics drivers, fonts and themes.
CARRIED = re.compile(r"lib(bz2|ffi|gomp|lzma|python|xcb-(cursor|icccm|image|keysyms|render-util|util))")


def is_from_system(source):
    return sys.platform == "linux" and source.startswith(("/lib", "/usr/lib")) and "/python3" not in source


def is_wanted(name, source, kind):
    if UNUSED_FILES.search(Path(name).as_posix()) or (kind == "SYMLINK" and UNUSED_FILES.search(source)):
        return False
    return not is_from_system(source) or bool(CARRIED.match(name))


os.environ["SURECUT_HOME"] = str(ROOT / ".encoder_cache")  # not the builder's own folder
encoder = install_standard().folder

analysis = Analysis(
    [str(ROOT / "packaging" / "frozen_main.py")],
    pathex=[str(ROOT / folder) for folder in ("engine", "app", "resources")],
    hiddenimports=[module for package in OWN_PACKAGES for module in collect_submodules(package)],
    datas=[*collect_data_files("surecut_resources"), (str(encoder), f"surecut/encoders/included/{encoder.name}")],
    excludes=UNUSED_MODULES + unneeded_modules(),
    # The kernel cache is named by a hash of these sources, so they must be on disk. Run from the archive
    # instead, they would be compiled again for each working folder.
    module_collection_mode={"surecut.kernels": "py"},
)
binaries = [entry for entry in analysis.binaries if is_wanted(*entry)]
datas = [entry for entry in analysis.datas if is_wanted(*entry)]
notices = write_notices(WORK, [source for _, source, _ in binaries if is_from_system(source)])
datas.append((notices.name, str(notices), "DATA"))

modules = PYZ(analysis.pure)
icon_name = {"win32": "surecut.ico", "darwin": "surecut.icns"}.get(sys.platform)
icon = icon_name and str(write_icon(WORK / icon_name, 256 if sys.platform == "win32" else 512))


def program(name, console):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


programs = [program("surecut", console=sys.platform != "darwin")]
if sys.platform == "win32":  # there, one program cannot both print to a terminal and open without one
    programs.append(program("surecut-gui", console=False))
folder = COLLECT(*programs, binaries, datas, name="surecut", upx=False)

if sys.platform == "darwin":
    own_types = {f"{APP_ID}{suffix}": (suffix, title) for suffix, title in FILE_TYPES.items()}
    BUNDLE(
        folder,
        name="Surecut.app",
        icon=icon,
        bundle_identifier=APP_ID,
        version=__version__,
        info_plist={
            "NSHighResolutionCapable": True,
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": identifier,
                    "UTTypeDescription": title,
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": [suffix[1:]]},
                }
                for identifier, (suffix, title) in own_types.items()
            ],
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": title, "CFBundleTypeRole": "Editor", "LSItemContentTypes": [identifier]}
                for identifier, (_, title) in own_types.items()
            ],
        },
    )
