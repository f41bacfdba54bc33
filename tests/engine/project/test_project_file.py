import os

import pytest

from surecut.project.project import Project, load_project, save_project
from surecut.project.project_file import ChangedOnDisk, ProjectFile
from surecut.runtime.jobs import Job
from surecut.table.reading import read_pasted


def project(threshold):
    return Project(read_pasted("x\tclass\n1\ta\n2\tb\n3\ta\n4\tb"), view={"threshold": threshold})


@pytest.fixture
def file(tmp_path):
    save_project(tmp_path / "work.surecut", project(0.1))
    return ProjectFile.as_it_is(tmp_path / "work.surecut")


def test_another_save_is_noticed_even_with_the_same_size_and_date(file):
    before = file.path.stat()
    ProjectFile.as_it_is(file.path).save(project(0.2), Job())
    os.utime(file.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.path.stat().st_size == before.st_size
    with pytest.raises(ChangedOnDisk, match=r"work\.surecut"):
        file.save(project(0.3), Job())
    assert load_project(file.path).view == {"threshold": 0.2}
    file.save(project(0.3), Job(), replace_changes=True)
    file.save(project(0.4), Job())
    assert load_project(file.path).view == {"threshold": 0.4}


@pytest.mark.parametrize("disturb", [lambda path: os.utime(path, (0, 0)), os.remove])
def test_a_file_that_was_only_touched_or_is_gone_is_saved(file, disturb):
    disturb(file.path)
    file.save(project(0.2), Job())
    assert load_project(file.path).view == {"threshold": 0.2}


def test_something_else_under_its_name_is_kept(file):
    file.path.write_text("notes")
    with pytest.raises(ChangedOnDisk):
        file.save(project(0.2), Job())
    assert file.path.read_text() == "notes"
