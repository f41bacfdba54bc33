import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from surecut.encoders.download import NotFetched, install_standard
from surecut.encoders.installed import install_folder

ENCODER_CACHE = Path(__file__).parents[1] / ".encoder_cache"

# No test sees the user's own preferences or encoders.
_empty_home = tempfile.TemporaryDirectory(prefix="surecut-tests-")
os.environ["SURECUT_HOME"] = _empty_home.name
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Under this layer, two threads in one parallel kernel abort the process. OpenMP would hide that.
os.environ.setdefault("NUMBA_THREADING_LAYER", "workqueue")

# The same examples on every run, and no deadline, as the first call of a kernel compiles it.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_unconfigure():
    _empty_home.cleanup()


@pytest.fixture(scope="session")
def standard_encoder_folder():
    """The real encoder's files, fetched once for this checkout."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SURECUT_HOME", str(ENCODER_CACHE))
        try:
            return install_standard().folder
        except NotFetched as error:
            pytest.skip(f"needs the real sentence encoder. {error}")


@pytest.fixture
def real_encoder(standard_encoder_folder, tmp_path, monkeypatch):
    """The real encoder, installed for this test alone."""
    monkeypatch.setenv("SURECUT_HOME", str(tmp_path / "home"))
    return install_folder(standard_encoder_folder)
