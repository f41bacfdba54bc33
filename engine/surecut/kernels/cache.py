"""Where compiled kernels are kept.

Numba's own cache looks only at the file that defines a kernel, so it misses an edit to a helper, and it fails at
import when no folder is writable. Ours is one folder for each CPU and each state of all the kernel sources.
"""

import hashlib
import os
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import llvmlite.binding as llvm
import numba
import platformdirs
from numba.core import caching

from surecut.kernels.lanes import CPU_FEATURES
from surecut.version import __version__

_UNUSABLE = (OSError, EOFError, pickle.UnpicklingError)


def _cache_folder() -> Path:
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    cpu = numba.config.CPU_NAME or llvm.get_host_cpu_name(), CPU_FEATURES
    digest.update(repr((__version__, numba.__version__, cpu, numba.config.BOUNDSCHECK)).encode())
    root = os.environ.get("SURECUT_CACHE") or platformdirs.user_cache_dir("surecut", appauthor=False)
    return Path(root) / "kernels" / digest.hexdigest()[:16]


CACHE_FOLDER = _cache_folder()


class _Locator(caching._CacheLocator):
    def __init__(self, function: Any, source: str) -> None:
        self._py_file = source

    @classmethod
    def from_function(cls, function: Any, source: str) -> "_Locator":
        return cls(function, source)

    def get_cache_path(self) -> str:
        return str(CACHE_FOLDER)

    def get_source_stamp(self) -> str:
        return CACHE_FOLDER.name

    def get_disambiguator(self) -> str:
        return "0"


class _CacheImplementation(caching.CompileResultCacheImpl):
    _locator_classes: ClassVar = [_Locator]


class KernelCache(caching.FunctionCache):
    """A folder that cannot be used, or a file cut short by a crash, costs a compile, and nothing else."""

    _impl_class = _CacheImplementation

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except _UNUSABLE:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(*_UNUSABLE):
            super().save_overload(signature, compiled)
