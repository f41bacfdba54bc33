"""Where Numba keeps compiled kernels.

Its cache looks only at the file that defines a kernel, so it would miss an edit to a helper. Each state of all the
kernel sources therefore has a folder of its own.
"""

import hashlib
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numba
import platformdirs

from surecut.kernels.simd.lanes import CPU_FEATURES

_KEPT_SECONDS = 60 * 24 * 3600  # how long another version's folder stays


def _usable_folder() -> Path | None:
    """None if it cannot be written: Numba would then fail at import, or use a folder that goes stale."""
    kernels = Path(__file__).parent
    sources = b"".join(source.read_bytes() for source in sorted(kernels.rglob("*.py")))
    build = kernels, sys.version_info[:2], numba.__version__, CPU_FEATURES, numba.config.BOUNDSCHECK
    root = os.environ.get("SURECUT_CACHE") or platformdirs.user_cache_dir("surecut", appauthor=False)
    folder = Path(root) / "kernels" / hashlib.sha256(sources + repr(build).encode()).hexdigest()[:16]
    try:
        if not folder.exists():
            folder.mkdir(parents=True, exist_ok=True)
            _remove_old_folders(folder)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def _remove_old_folders(newest: Path) -> None:
    for other in newest.parent.glob("[0-9a-f]" * len(newest.name)):
        if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
            shutil.rmtree(other, ignore_errors=True)


CACHE_FOLDER = _usable_folder()


def cached_files(kernel_name: str) -> list[Path]:
    return list(CACHE_FOLDER.glob(f"*/*.{kernel_name}-*")) if CACHE_FOLDER else []
