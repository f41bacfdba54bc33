import pytest

from surecut.io.options import ReadOptions
from surecut.table.reading import read_table


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes as a file."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def opened(saved):
    return lambda content, name="table.csv", **options: read_table(saved(content, name), ReadOptions(**options))
