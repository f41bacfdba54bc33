"""What Surecut needs from a Linux system. Qt aborts with a misleading message when one of these is absent.

The set-up script reads this file before anything is installed, so it imports only the standard library.
"""

import ctypes
import os
import shutil
import sys

# Each library, with the Debian package that holds it.
ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11.so.6": "libx11-6",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgomp.so.1": "libgomp1",
    "libstdc++.so.6": "libstdc++6",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libzstd.so.1": "libzstd1",
}
ON_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
ON_WAYLAND = {"libwayland-client.so.0": "libwayland-client0", "libwayland-cursor.so.0": "libwayland-cursor0"}
FONT_PACKAGE = "fonts-dejavu-core"


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_libraries(display: bool) -> dict[str, str]:
    if sys.platform != "linux":
        return {}
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    on_screen = {"xcb": ON_X11, "wayland": ON_WAYLAND}.get(platform, {}) if display else {}
    return {library: package for library, package in (ALWAYS | on_screen).items() if not _loads(library)}


def advice(missing: dict[str, str]) -> str:
    problem = f"Surecut needs system libraries that this computer lacks: {', '.join(missing)}."
    if shutil.which("apt-get"):
        return f"{problem} Install them with:\n  sudo apt-get install {' '.join(missing.values())}"
    names = " ".join(f"'{library}()(64bit)'" for library in missing)
    for tool in ("dnf", "zypper"):
        if shutil.which(tool):
            return f"{problem} Install them with:\n  sudo {tool} install {names}"
    return f"{problem} Install them with your package manager. On Debian they are {' '.join(missing.values())}."


def require_qt_libraries(display: bool) -> None:
    """Call before importing Qt. `display` is whether a window will be shown."""
    if missing := missing_libraries(display):
        from surecut.runtime.errors import SurecutError

        raise SurecutError(advice(missing))
