"""The one file format of models and projects: a zip of JSON and plain numeric arrays. Nothing in it can run.

`manifest.json` names the kind and the format version, and keeps that shape for ever. `state.json` is a State in
which `{"$array": n}` stands for `arrays/n.npy`. Every member carries a checksum, which is verified as it is read.
"""

import json
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from surecut.runtime.atomic import atomic_write
from surecut.runtime.batches import batches
from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked
from surecut.storage.migrations import upgraded
from surecut.version import __version__

FORMAT = 2

MOST_BYTES = 64 * 2**30
MOST_JSON_BYTES = 256 * 2**20
MOST_MANIFEST_BYTES = 2**16
# We store members as they are. Another tool may pack them again, but not into a bomb.
MOST_PACKING = 100
BYTES_AT_ONCE = 4 * 2**20

_SCALARS = frozenset({str, int, float, bool, type(None)})


class Refused(SurecutError):
    """A message that is already whole, with the name of the file."""


def write_container(path: str | Path, kind: str, state: State, job: Job) -> None:
    arrays: dict[int, tuple[int, np.ndarray]] = {}
    text = json.dumps(_without_arrays(state, arrays), separators=(",", ":")).encode()
    total, done = sum(array.nbytes for _, array in arrays.values()), 0
    if len(text) > MOST_JSON_BYTES or total > MOST_BYTES:
        raise SurecutError(f"{path} was not written: this {kind} is larger than Surecut can open again.")
    manifest = {"surecut": kind, "format": FORMAT, "written_by": __version__}
    with atomic_write(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo("manifest.json"), json.dumps(manifest))
        archive.writestr(zipfile.ZipInfo("state.json"), text)
        for number, array in arrays.values():
            plain = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
            with archive.open(f"arrays/{number}.npy", "w", force_zip64=plain.nbytes > 2**30) as member:
                npy.write_array_header_1_0(member, npy.header_data_from_array_1_0(plain))
                for piece in _pieces(plain):
                    job.report(f"Saving {Path(path).name}", done / total)
                    done += member.write(piece)
        job.check()


def read_container(path: str | Path, kind: str, job: Job) -> State:
    """The State in today's format, whichever it was saved in."""
    with blaming(path, kind), Path(path).open("rb") as stream:
        if stream.read(2) != b"PK":
            raise Refused(f"{path} is not a Surecut {kind}.")
        with zipfile.ZipFile(stream) as archive:
            version = _checked_version(archive, path, kind)
            _check_sizes(archive, path)
            return upgraded(_Reader(archive, f"Opening {Path(path).name}", job).state(), kind, version)


def kind_of(path: str | Path) -> str | None:
    """Whether the file is a "model" or a "project", by its content; None for any other file."""
    with suppress(Refused), blaming(path, "file"), zipfile.ZipFile(path) as archive:
        return checked(_json(archive, "manifest.json", MOST_MANIFEST_BYTES), "surecut", str)
    return None


def format_of(path: str | Path) -> int | None:
    """The format version that a model or project was saved in; None for any other file."""
    with suppress(Refused), blaming(path, "file"), zipfile.ZipFile(path) as archive:
        return checked(_json(archive, "manifest.json", MOST_MANIFEST_BYTES), "format", int)
    return None


@contextmanager
def blaming(path: str | Path, kind: str) -> Iterator[None]:
    """Whatever goes wrong while a file's content is unpacked and checked is that file's fault."""
    try:
        yield
    except (Cancelled, Refused, ImportError):
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise Refused(f"{path} cannot be opened: {str(error.strerror).lower()}.") from error
    except MemoryError as error:
        raise Refused(f"{path} is too large for the memory that is free on this computer.") from error
    except Exception as error:
        cause = str(error).rstrip(".") if isinstance(error, SurecutError) else "it is cut short or damaged"
        advice = f"Use another copy of this {kind}, or save it again."
        raise Refused(f"{path} cannot be opened: {cause}. {advice}") from error


def _checked_version(archive: zipfile.ZipFile, path: str | Path, kind: str) -> int:
    if "manifest.json" not in archive.namelist():
        raise Refused(f"{path} is not a Surecut {kind}, or is damaged.")
    manifest = _json(archive, "manifest.json", MOST_MANIFEST_BYTES)
    version = checked(manifest, "format", int)
    if version > FORMAT:
        raise Refused(
            f"{path} was saved by a newer Surecut, in format {version}. Surecut {__version__} reads formats up to "
            f"{FORMAT}: update it to open this file."
        )
    if version < 1:
        raise Damaged("format")
    if (found := checked(manifest, "surecut", str)) != kind:
        raise Refused(f"{path} is a Surecut {found[:20]}, not a {kind}.")
    return version


def _check_sizes(archive: zipfile.ZipFile, path: str | Path) -> None:
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > min(MOST_BYTES, 2**26 + MOST_PACKING * Path(path).stat().st_size):
        raise Refused(f"{path} is too large: it would unpack to {unpacked / 2**20:,.0f} MB, more than Surecut saves.")


def _open_member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    # Python does not bound the output of the other methods.
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Damaged(name)
    return archive.open(name)


def _json(archive: zipfile.ZipFile, name: str, most_bytes: int) -> State:
    if (size := archive.getinfo(name).file_size) > most_bytes:
        raise SurecutError(f"its part '{name}' is too large")
    with _open_member(archive, name) as member:
        return checked({name: json.loads(member.read(size))}, name, dict)


def _pieces(array: np.ndarray) -> Iterator[memoryview]:
    content = array.reshape(-1).view(np.uint8).data
    return (content[batch] for batch in batches(len(content), BYTES_AT_ONCE))


def _without_arrays(value: Any, arrays: dict[int, tuple[int, np.ndarray]]) -> Any:
    """An array that occurs twice is stored once. A key that starts with $ gets another, as it may be a user's."""
    if isinstance(value, np.ndarray):
        if value.dtype.kind not in "biuf":
            raise TypeError(f"A State holds only numeric arrays, not {value.dtype}")
        return {"$array": arrays.setdefault(id(value), (len(arrays), value))[0]}
    if isinstance(value, dict):
        return {"$" * key.startswith("$") + key: _without_arrays(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return value if _SCALARS.issuperset(map(type, value)) else [_without_arrays(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, status: str, job: Job) -> None:
        self._archive, self._status, self._job = archive, status, job
        self._arrays: dict[str, np.ndarray] = {}
        self._total, self._done = sum(member.file_size for member in archive.infolist()), 0

    def state(self) -> State:
        return self._with_arrays(_json(self._archive, "state.json", MOST_JSON_BYTES))

    def _with_arrays(self, value: Any) -> Any:
        if isinstance(value, list) and not _SCALARS.issuperset(map(type, value)):
            return [self._with_arrays(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "$array" not in value:
            return {key.removeprefix("$"): self._with_arrays(item) for key, item in value.items()}
        name = f"arrays/{checked(value, '$array', int)}.npy"
        if name not in self._arrays:
            self._arrays[name] = self._array(name)
        return self._arrays[name]

    def _array(self, name: str) -> np.ndarray:
        with _open_member(self._archive, name) as member:
            if npy.read_magic(member) != (1, 0):
                raise Damaged(name)
            shape, by_columns, dtype = npy.read_array_header_1_0(member)
            promised = member.tell() + math.prod(shape) * dtype.itemsize
            if by_columns or dtype.kind not in "biuf" or promised != self._archive.getinfo(name).file_size:
                raise Damaged(name)
            array = np.empty(shape, dtype)
            for piece in _pieces(array):
                self._job.report(self._status, self._done / self._total)
                piece[:] = member.read(len(piece))
                self._done += len(piece)
        if dtype.kind == "b" and array.view(np.uint8).max(initial=0) > 1:
            raise Damaged(name)
        return array.astype(dtype.newbyteorder("="), copy=False)
