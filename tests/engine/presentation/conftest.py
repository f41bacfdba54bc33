import pytest

from tests.engine.presentation.runs import awkward_table


@pytest.fixture
def table(tmp_path_factory):
    return awkward_table(tmp_path_factory.getbasetemp())
