import errno
import os
import time

import pytest

from surecut.runtime.atomic import atomic_path, atomic_write, refuse_to_overwrite
from surecut.runtime.errors import SurecutError


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    (path := tmp_path / "out").write_bytes(b"old")
    with pytest.raises(SurecutError, match="out could not be written: the disk is full"), atomic_write(path) as stream:
        stream.write(b"new")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("out", b"old")]


def test_a_link_is_followed_and_a_private_file_stays_private(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    with atomic_write(link) as stream:
        stream.write(b"new")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"new", 0o600)
    with pytest.raises(SurecutError, match="would be overwritten"):
        refuse_to_overwrite(link, None, tmp_path / "absent", real)


@pytest.mark.parametrize(("name", "cause"), [("", "it is a folder"), ("absent/out", "its folder does not exist")])
def test_a_bad_place_is_named(tmp_path, name, cause):
    with pytest.raises(SurecutError, match=cause), atomic_write(tmp_path / name):
        pass


def test_only_an_old_draft_is_cleared_away(tmp_path):
    with atomic_path(tmp_path / "out") as draft:
        old, recent = draft.with_stem(draft.stem + "a"), draft.with_stem(draft.stem + "b")
        old.touch()
        recent.touch()
    os.utime(old, (time.time() - 7200,) * 2)
    with atomic_write(tmp_path / "out"):
        pass
    assert (old.exists(), recent.exists()) == (False, True)


@pytest.mark.parametrize("name", ["loop", "loop/inside"])
def test_a_loop_of_links_is_refused_and_left_alone(tmp_path, name):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(SurecutError, match="form a loop"), atomic_write(tmp_path / name):
        pass
    assert (tmp_path / "loop").is_symlink()
