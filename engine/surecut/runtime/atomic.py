"""Files appear whole or not at all: each is written beside its target, flushed to disk, and then renamed over it."""

import errno
import hashlib
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from surecut.runtime.errors import SurecutError

ABANDONED_AFTER_SECONDS = 3600

_CAUSES = {
    errno.ENOSPC: "the disk is full",
    errno.EROFS: "the folder is read-only",
    errno.EACCES: "it is read-only, in a read-only folder, or open in another program",
    errno.ENOENT: "its folder does not exist",
    errno.ELOOP: "its symbolic links form a loop",
}


def refuse_to_overwrite(output: str | Path, *inputs: str | Path | None) -> None:
    """Raise if the output is one of the inputs, under any of its names."""
    for source in inputs:
        with suppress(OSError):
            if source is not None and Path(output).samefile(source):
                raise SurecutError(f"{output} is an input of this job and would be overwritten. Choose another name.")


def check_writable(path: str | Path) -> None:
    """Refuse before a long job what would be refused after it."""
    with _plain_errors(path):
        target = Path(os.path.realpath(path))
        _check_replaceable(target, path)
        tempfile.TemporaryFile(dir=target.parent).close()


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """An empty file to fill, for libraries that want a name. Any OSError inside becomes a plain message."""
    with _plain_errors(path):
        target = Path(os.path.realpath(path))
        _check_replaceable(target, path)
        prefix = f".surecut-{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:12]}-"
        _remove_abandoned(target.parent, prefix)
        draft = target.with_name(f"{prefix}{secrets.token_hex(4)}.part")
        draft.touch(exist_ok=False)
        try:
            with suppress(OSError):  # a private file stays private
                shutil.copymode(target, draft)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _plain_errors(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0) or (error.strerror or str(error)).lower()
        raise SurecutError(f"{path} could not be written: {cause}. Nothing was changed.") from error


@contextmanager
def atomic_write(path: str | Path) -> Iterator[BinaryIO]:
    with atomic_path(path) as draft, draft.open("wb") as stream:
        yield stream


def _check_replaceable(target: Path, shown: str | Path) -> None:
    """A rename would go through where a write would not, so look first."""
    if target.is_symlink():  # `realpath` could not follow it
        raise OSError(errno.ELOOP, "a loop")
    if not target.exists():
        return
    if not target.is_file():
        raise SurecutError(f"{shown} could not be written: it is a folder or a device. Give the name of a file.")
    if not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "read-only")


def _remove_abandoned(folder: Path, prefix: str) -> None:
    """A killed process leaves its draft behind. A recent draft may belong to one that is still writing."""
    with suppress(OSError):
        for draft in folder.glob(f"{prefix}*.part"):
            if time.time() - draft.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                draft.unlink()
