"""The kernel cache, and the kernels as other CPUs would get them. Each needs a process of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import surecut
from surecut.kernels.simd.lanes import CPU_FEATURES

ROOT = Path(__file__).parents[3]
SMALL_KERNEL = """
import numpy as np
from numba.core import event
from surecut.kernels.tree.listing import link_copies
links = np.full(3, -1, np.int32)
with event.install_recorder("numba:compile") as compiles:
    link_copies(np.zeros(3, np.int32), links)
assert links.tolist() == [1, 2, -1]
print("compiled" if compiles.buffer else "loaded")
"""
BUILDS = {
    "AVX2": {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2,+popcnt"},
    "generic, with bounds checks": {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_BOUNDSCHECK": "1"},
}
OTHER_KERNELS = (
    "tests/engine/classifiers/davi/test_sorting.py::test_windows_among_many_classes",
    "tests/engine/classifiers/davi/test_delta.py::test_label_based_lists_its_sub_classes",
    "tests/engine/search/test_sparse_search.py::test_small_steps_and_groups_change_nothing",
    "tests/engine/search/test_svp1.py::test_float32_margins_stay_within_their_error_bounds",
)


def python(*arguments, **environment):
    environment = os.environ | {name: str(value) for name, value in environment.items()}
    done = subprocess.run([sys.executable, *arguments], env=environment, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def test_the_cache_is_used_unless_it_is_damaged_or_stale(tmp_path):
    package = shutil.copytree(Path(surecut.__file__).parent, tmp_path / "source" / "surecut")

    def launch():
        return python("-c", SMALL_KERNEL, SURECUT_CACHE=tmp_path / "cache", PYTHONPATH=package.parent)

    assert [launch(), launch()] == ["compiled", "loaded"]
    (kept,) = (tmp_path / "cache").rglob("*.nbc")
    kept.write_bytes(kept.read_bytes()[:-100])
    assert [launch(), launch(), launch()] == ["compiled", "compiled", "loaded"]
    os.utime(kept.parents[1], (0, 0))
    with (package / "kernels" / "simd" / "memory.py").open("a") as helpers:
        helpers.write("# edited\n")
    assert launch() == "compiled"
    assert not kept.exists()


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    assert python("-c", SMALL_KERNEL, SURECUT_CACHE=tmp_path / "file") == "compiled"


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_full_disk_costs_only_time(tmp_path):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert python("-B", "-c", full + SMALL_KERNEL, SURECUT_CACHE=tmp_path) == "compiled"


def test_the_kernel_compiled_ahead_is_the_one_that_searches_use():
    script = """
from numba.core import event
from surecut.search.first_use import compile_listing
from surecut.search.index import NeighbourIndex
import numpy as np
NeighbourIndex(np.eye(3), method="kns1").neighbours(np.eye(3), 1)
with event.install_recorder("numba:compile") as compiles:
    compile_listing()
print(len(compiles.buffer))
"""
    assert python("-c", script) == "0"


@pytest.mark.parametrize("build", BUILDS)
def test_every_method_is_exact_on_other_cpus(build):
    if build == "AVX2" and "+avx2" not in CPU_FEATURES:
        pytest.skip("this CPU cannot run AVX2")
    tests = "tests/engine/search/test_exact.py", *(OTHER_KERNELS if build != "AVX2" else ())
    assert "passed" in python("-m", "pytest", "-q", "-p", "no:pytest-qt", *tests, **BUILDS[build])
