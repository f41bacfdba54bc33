"""A kill, a full disk or a read-only folder costs no file."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from surecut.api.scoring import score_file
from surecut.project.project import Project, SavedRun, save_project
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.storage.container import read_container, write_container
from tests.engine.model.tables import accounts_table, trained

resource = pytest.importorskip("resource")

KILLED_WHILE_SAVING = """
import os, signal, sys, numpy
from surecut.runtime.jobs import Job
from surecut.storage.container import write_container
job = Job(lambda _, done: done > 0.4 and os.kill(os.getpid(), signal.SIGKILL))
write_container(sys.argv[1], "model", {"rows": numpy.ones(2_000_000)}, job)
"""


@pytest.fixture(params=["m.surecut-model", "p.surecut", "out.csv", "out.csv.gz", "out.parquet", "out.xlsx"])
def writing(request, tmp_path):
    """A file that holds `old`, alone in its folder, and what would replace it."""
    table, (_, result, model) = accounts_table(tmp_path / "accounts.csv"), trained()
    (tmp_path / "out").mkdir()
    path = tmp_path / "out" / request.param
    write = {
        ".surecut-model": lambda: model.save(path),
        ".surecut": lambda: save_project(path, Project(table, (SavedRun(result, table),))),
    }.get(path.suffix, lambda: score_file(model, table.grid, path))
    write()
    path.write_text("old")
    yield path, write
    assert [(file, file.read_text()) for file in path.parent.iterdir()] == [(path, "old")]


@contextmanager
def room_for(size):
    """Writes fail past this size, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("size", [0, 3000])
def test_a_full_disk_keeps_the_old_file(writing, size):
    path, write = writing
    with pytest.raises(SurecutError, match=f"{path.name} could not be written.*Nothing was changed"), room_for(size):
        write()


def test_a_read_only_folder_keeps_the_old_file(writing):
    path, write = writing
    user = os.geteuid()
    path.parent.chmod(0o555)
    os.seteuid(user or 65534)  # root may write anywhere
    try:
        with pytest.raises(SurecutError, match="read-only"):
            write()
    finally:
        os.seteuid(user)
        path.parent.chmod(0o755)


def test_a_kill_while_saving_keeps_the_old_file(tmp_path):
    write_container(path := tmp_path / "m.surecut-model", "model", {"rows": "old"}, Job())
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, path], check=False).returncode == -9
    assert read_container(path, "model", Job()) == {"rows": "old"}
    write_container(path, "model", {"rows": "new"}, Job())
    assert read_container(path, "model", Job()) == {"rows": "new"}
