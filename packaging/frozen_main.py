"""Where the packaged app starts. Its child processes start here too, and turn off before the command line is read."""

import multiprocessing
import os
import sys

from surecut.runtime.worker import serve_if_asked


def keep_libraries_to_ourselves() -> None:
    """A browser or viewer that the app opens must load the system's Qt, not ours."""
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # our own children then find their libraries afresh
    for name in ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original


if __name__ == "__main__":
    serve_if_asked()
    multiprocessing.freeze_support()
    if sys.platform == "linux":
        keep_libraries_to_ourselves()

    from surecut_app.cli import main

    sys.exit(main())
