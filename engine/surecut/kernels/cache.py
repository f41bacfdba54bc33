"""Where compiled kernels are kept.

Numba's own cache looks only at the file that defines a kernel, so it misses an edit to a helper; it fails at import
when no folder is writable; and two processes can mix up its index. Ours is one folder for each CPU and each state of
all the kernel sources, with one file for each signature.
"""

import hashlib
import os
import pickle
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
import platformdirs
from numba.core import caching, compiler, serialize

from surecut.kernels.simd.lanes import CPU_FEATURES
from surecut.runtime.atomic import atomic_write
from surecut.runtime.errors import SurecutError
from surecut.version import __version__

_KEPT_SECONDS = 60 * 24 * 3600  # how long another version's folder stays


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _cache_folder() -> Path:
    sources = b"".join(source.read_bytes() for source in sorted(Path(__file__).parent.rglob("*.py")))
    cpu = numba.config.CPU_NAME or llvm.get_host_cpu_name(), CPU_FEATURES
    build = __version__, sys.version_info[:2], numba.__version__, cpu, numba.config.BOUNDSCHECK
    root = os.environ.get("SURECUT_CACHE") or platformdirs.user_cache_dir("surecut", appauthor=False)
    return Path(root) / "kernels" / _digest(sources + repr(build).encode())


CACHE_FOLDER = _cache_folder()


def _start_folder() -> None:
    CACHE_FOLDER.mkdir(parents=True, exist_ok=True)
    for other in CACHE_FOLDER.parent.glob("[0-9a-f]" * len(CACHE_FOLDER.name)):
        if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
            shutil.rmtree(other, ignore_errors=True)


class KernelCache(caching.NullCache):
    """A folder that cannot be used, or a damaged file, costs a compile, and nothing else."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"

    def _path(self, signature: Any) -> Path:
        return CACHE_FOLDER / f"{self._name}-{_digest(repr(signature).encode())}.bin"

    def holds_any(self) -> bool:
        with suppress(OSError):
            return any(CACHE_FOLDER.glob(f"{self._name}-*.bin"))
        return False

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            digest, _, code = self._path(signature).read_bytes().partition(b"\n")
            if digest == _digest(code).encode():
                return compiler.CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold in this process only
            return
        code = serialize.dumps(compiled._reduce())
        with suppress(OSError, SurecutError):
            if not CACHE_FOLDER.exists():
                _start_folder()
            with atomic_write(self._path(signature)) as file:
                file.write(_digest(code).encode() + b"\n" + code)
