"""Public data kept beside the checkout. The project's own tests pass without it."""

import os
from pathlib import Path

SHARED = Path(os.environ.get("SURECUT_SHARED", Path(__file__).parents[2] / "shared")) / "data"


def shared_file(name):
    """The path of `tables/...` or `files/...`; skips the test when it is absent."""
    path = SHARED / name
    if not path.exists():
        import pytest

        pytest.skip(f"{name} is not in ../shared/data")
    return path
