"""Install tests, which take minutes and so run only on request: python3 packaging/run.py test tests/install"""

import os
import shutil
import subprocess
import sys

import pytest

from surecut.version import __version__
from tests.install.debian_root import DebianRoot, bootstrap
from tests.install.display import virtual_display
from tests.install.places import DIST, ROOT

SOURCES = ("engine", "app", "resources", "packaging")


@pytest.fixture(scope="session")
def packages():
    """The deb and the portable archive, built now unless they are newer than every source."""
    patterns = f"surecut_{__version__}_*.deb", f"surecut-{__version__}-linux-*.tar.gz"

    def built():
        return [path for pattern in patterns for path in DIST.glob(pattern)]

    files = [path for folder in SOURCES for path in (ROOT / folder).rglob("*") if path.is_file()]
    edited = max(path.stat().st_mtime for path in files if path.suffix != ".pyc")
    if len(built()) < len(patterns) or min(path.stat().st_mtime for path in built()) < edited:
        subprocess.run([sys.executable, ROOT / "packaging" / "run.py", "build"], check=True)
    return built()


@pytest.fixture(scope="session")
def debian(tmp_path_factory):
    if absent := [tool for tool in ("debootstrap", "Xvfb", "xdotool") if not shutil.which(tool)]:
        pytest.fail(f"This test needs {', '.join(absent)}: apt-get install debootstrap xvfb xdotool")
    if os.geteuid():
        pytest.fail("Only root can make and enter a Debian system.")
    bootstrap(ROOT / "build" / "debian")
    root = DebianRoot(ROOT / "build" / "debian", tmp_path_factory.mktemp("debian") / "root")
    yield root
    shutil.rmtree(root.folder)


@pytest.fixture(scope="session")
def display():
    with virtual_display() as name:
        yield name
