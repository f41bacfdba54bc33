import io
import json
import pickle
import zipfile

import numpy as np
import pytest

from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.jobs import Job
from surecut.storage.container import kind_of, read_container, write_container

STATE = {"rows": np.arange(12.0).reshape(3, 4), "nested": [{"$array": "a column's name", "flags": np.ones(2, bool)}]}


@pytest.fixture
def path(tmp_path):
    write_container(tmp_path / "saved", "model", STATE, Job())
    return tmp_path / "saved"


def repack(path, changes, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in (members | changes).items():
            archive.writestr(name, content)


def npy_bytes(array):
    np.save(stream := io.BytesIO(), array, allow_pickle=True)
    return stream.getvalue()


def test_a_state_comes_back_as_it_was(tmp_path):
    twice = np.arange(6, dtype=np.int32)[::2]
    state = STATE | {"a": twice, "b": twice, "none": np.empty((0, 3)), "one": np.array(1.5), "n": np.int64(3)}
    state |= {"columns": STATE["rows"].T, "text": ["é\ud800", None, float("inf")]}
    write_container(tmp_path / "saved", "model", state, Job())
    found = read_container(tmp_path / "saved", "model", Job())
    np.testing.assert_equal(found, state)
    assert found["a"] is found["b"] and found["a"].dtype == np.int32 and found["one"].shape == ()


def test_the_kind_is_known_by_content(path, tmp_path):
    (other := tmp_path / "table.csv").write_text("a,b\n")
    assert [kind_of(path), kind_of(other), kind_of(tmp_path / "absent")] == ["model", None, None]
    with pytest.raises(SurecutError, match="is a Surecut model, not a project"):
        read_container(path, "project", Job())


def test_a_newer_format_is_refused_as_such(path):
    repack(path, {"manifest.json": json.dumps({"surecut": "model", "format": 99}), "state.json": "anything"})
    with pytest.raises(SurecutError, match="saved by a newer Surecut, in format 99"):
        read_container(path, "model", Job())


def test_pickles_are_never_loaded(path):
    repack(path, {"arrays/0.npy": npy_bytes(np.array([{"a": 1}], object))})
    with pytest.raises(SurecutError, match=r"arrays/0\.npy' is missing or damaged"):
        read_container(path, "model", Job())
    path.write_bytes(pickle.dumps(STATE))
    with pytest.raises(SurecutError, match="is not a Surecut model"):
        read_container(path, "model", Job())


def test_oversized_content_is_refused_before_it_is_unpacked(path):
    repack(path, {"arrays/0.npy": npy_bytes(np.zeros(3)).replace(b"(3,), }          ", b"(30000000000,), }")})
    with pytest.raises(SurecutError, match="missing or damaged"):
        read_container(path, "model", Job())
    repack(path, {"arrays/0.npy": bytes(100 * 2**20)})
    with pytest.raises(SurecutError, match="too large: it would unpack to 100 MB"):
        read_container(path, "model", Job())


def test_every_cut_and_every_changed_byte_is_refused_or_harmless(path):
    whole = path.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :] for at in range(len(whole))]
    for content in flipped + [whole[:end] for end in range(0, len(whole), 7)]:
        path.write_bytes(content)
        try:
            found = read_container(path, "model", Job())
        except SurecutError as error:
            assert str(path) in str(error)
        else:
            np.testing.assert_equal(found, STATE)


def test_cancel_keeps_the_old_file(path):
    before = path.read_bytes()
    job = Job(lambda *_: job.cancel())
    with pytest.raises(Cancelled):
        write_container(path, "model", {"other": np.zeros(9)}, job)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]
