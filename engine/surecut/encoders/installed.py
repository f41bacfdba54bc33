"""The encoders on this computer.

Each has a folder named by its digest, holding a copy of its files and its record. New runs use the one installed last;
a saved model uses the one it recorded. The packaged app has a second such store inside it.
"""

import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from surecut.encoders.encoder import SentenceEncoder
from surecut.encoders.files import NoEncoder, read_files
from surecut.encoders.record import STANDARD, EncoderRecord
from surecut.runtime.atomic import atomic_write
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.user_folder import user_folder

INCLUDED = Path(__file__).parent / "included"
RECORD = "surecut-encoder.json"
CHOICE = "in-use.txt"
DRAFT = ".draft-"
ABANDONED_AFTER_SECONDS = 24 * 3600  # a fetch may take hours on a slow line


def _store() -> Path:
    return user_folder() / "encoders"


def _encoders_in(store: Path) -> Iterator[SentenceEncoder]:
    for path in sorted(store.glob(f"[0-9a-f]*/{RECORD}")):
        with suppress(OSError, ValueError, TypeError):
            record = EncoderRecord.restore(dict(json.loads(path.read_bytes())))
            yield SentenceEncoder(path.parent, record, is_included=store == INCLUDED)


def installed_encoders() -> list[SentenceEncoder]:
    """The one in use comes first."""
    chosen = b""
    with suppress(OSError):
        chosen = (_store() / CHOICE).read_bytes()
    encoders = {each.record.digest: each for store in (_store(), INCLUDED) for each in _encoders_in(store)}
    return sorted(encoders.values(), key=lambda encoder: encoder.record.digest.encode() != chosen)


def encoder_in_use() -> SentenceEncoder | None:
    return next(iter(installed_encoders()), None)


def find_encoder(record: EncoderRecord) -> SentenceEncoder:
    """The very encoder that a model was trained with, as another's vectors would give wrong answers."""
    for encoder in installed_encoders():
        if (encoder.record.digest, encoder.record.width) == (record.digest, record.width):
            return encoder
    raise SurecutError(
        f"This model reads text with the sentence encoder {record}, which is not installed. "
        f"To install it, run: {record.install_command}"
    )


def install_folder(folder: str | Path, job: Job | None = None) -> SentenceEncoder:
    """Copy an encoder into the store, so that saved models outlast the folder, and use it for new runs."""
    from surecut.encoders.network import Network

    job = job or Job()
    job.report("Checking the encoder")
    try:
        files = read_files(Path(folder))
        digest = files.digest()
    except OSError as error:
        raise SurecutError(f"{error.filename} could not be read: {error.strerror}.") from error
    width = Network(files).width
    record = STANDARD if digest == STANDARD.digest else EncoderRecord(files.folder.resolve().name, digest, width)
    home = _store() / record.short_digest
    encoder = SentenceEncoder(home, record)
    with draft_folder() as draft:
        copy = draft / "new"
        for source in files.paths:
            job.report("Copying the encoder")
            target = copy / source.relative_to(files.folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        (copy / RECORD).write_text(json.dumps(record.state()), encoding="utf-8")
        try:
            Network(read_files(copy))
        except NoEncoder as error:
            cause = f"its weights must be in {files.model.name} or {files.model.name}_data"
            raise NoEncoder(files.folder, cause) from error
        job.check()
        if encoder.is_intact():  # and perhaps being read by another process
            (copy / RECORD).replace(home / RECORD)
        else:
            with suppress(FileNotFoundError):
                home.rename(draft / "old")
            copy.rename(home)
    use_encoder(encoder)
    return encoder


def use_encoder(encoder: SentenceEncoder) -> None:
    with draft_folder(), atomic_write(_store() / CHOICE) as stream:
        stream.write(encoder.record.digest.encode())


def remove_encoder(encoder: SentenceEncoder) -> None:
    if encoder.is_included:
        raise SurecutError(f"{encoder.record.name} is part of this app, and cannot be removed.")
    with draft_folder() as draft:
        encoder.folder.rename(draft / "old")


@contextmanager
def draft_folder() -> Iterator[Path]:
    """A place in the store for unfinished work, which is gone afterwards. Any OSError becomes a plain message."""
    try:
        _store().mkdir(parents=True, exist_ok=True)
        for other in _store().glob(f"{DRAFT}*"):  # a killed process leaves its draft behind
            with suppress(OSError):
                if time.time() - other.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                    shutil.rmtree(other)
        with tempfile.TemporaryDirectory(prefix=DRAFT, dir=_store(), ignore_cleanup_errors=True) as draft:
            yield Path(draft)
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise SurecutError(f"The encoders in {_store()} could not be changed: {cause}.") from error
