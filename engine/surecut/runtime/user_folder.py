"""The folder of the user's own things: preferences, the log, unsaved work and installed encoders."""

import os
from pathlib import Path

import platformdirs


def user_folder() -> Path:
    return Path(os.environ.get("SURECUT_HOME") or platformdirs.user_data_dir("surecut", appauthor=False))
