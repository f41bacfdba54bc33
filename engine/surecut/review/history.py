"""The files that each model has scored, and their audits, in the user's own folder. It holds counts, and no cells."""

import hashlib
import json
import logging
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path

from surecut.model.pipeline import Pipeline
from surecut.promise.confirmation import Standing
from surecut.review.session import Session
from surecut.runtime.atomic import atomic_write
from surecut.runtime.errors import SurecutError
from surecut.runtime.user_folder import user_folder

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    when: datetime
    file: str
    rows: int
    auto: int
    on_hold: bool
    target: float | None
    person: int = 0
    standing: Standing | None = None  # of the first audit, which is the one that judges the model
    checked: int = 0
    wrong: int = 0
    accuracy: float | None = None  # estimated, of the rows that the model would decide
    review: str = ""  # tells the reviewed file from others of its name


def history_of(pipeline: Pipeline) -> list[Entry]:
    """The oldest first. Damaged lines are left out."""
    try:
        lines = _path_of(pipeline).read_bytes().splitlines()
    except OSError:
        return []
    entries = []
    for line in lines:
        with suppress(ValueError, TypeError, KeyError):
            saved = json.loads(line)
            standing = saved["standing"] and Standing(saved["standing"])
            entries.append(Entry(**saved | {"when": datetime.fromisoformat(saved["when"]), "standing": standing}))
    return entries


def record_scored(pipeline: Pipeline, file: str, rows: int, auto: int, on_hold: bool) -> None:
    """Scoring a file again on the same day replaces its entry."""
    entry, entries = Entry(datetime.now(), file, rows, auto, on_hold, pipeline.policy.goal.target), history_of(pipeline)
    if entries and _is_unreviewed(entries[-1], entry) and entries[-1].when.date() == entry.when.date():
        entries.pop()
    _save(pipeline, [*entries, entry])


def record(session: Session) -> None:
    """A backlog has no model to keep a history of."""
    if not (scored := session.source.scored):
        return
    progress, entries = session.progress(), history_of(scored.pipeline)
    entry = Entry(datetime.now(), session.table.name, progress.rows, progress.auto, scored.on_hold, session.goal.target)
    entry = replace(entry, person=progress.person, review=session.records.fingerprint)
    first = session.records.first_attempt
    is_its_own = first is not None and (first.answers == scored.guesses.answers[first.rows]).all()
    if is_its_own and (verdict := session.first_verdict()):
        entry = replace(entry, standing=verdict.standing, accuracy=verdict.accuracy)
        entry = replace(entry, checked=verdict.checked, wrong=verdict.wrong)
    same = [place for place, each in enumerate(entries) if each.review == entry.review]
    if same := same or [place for place, each in enumerate(entries) if _is_unreviewed(each, entry)]:
        entries[same[-1]] = replace(entry, when=entries[same[-1]].when)
    else:
        entries.append(entry)
    _save(scored.pipeline, entries)


def _is_unreviewed(earlier: Entry, entry: Entry) -> bool:
    return not earlier.review and (earlier.file, earlier.rows) == (entry.file, entry.rows)


def _path_of(pipeline: Pipeline) -> Path:
    """By what stays the same when a model is saved, with its evidence or without, moved or renamed."""
    table = pipeline.known_rows.total if pipeline.known_rows else None
    marks = pipeline.algorithm, pipeline.classes, pipeline.training_rows, table, pipeline.policy.state()
    return user_folder() / "history" / f"{hashlib.sha256(json.dumps(marks).encode()).hexdigest()[:24]}.jsonl"


def _save(pipeline: Pipeline, entries: list[Entry]) -> None:
    """A history that cannot be kept must not stop the work that it records."""
    path = _path_of(pipeline)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as file:
            for entry in entries:
                file.write(json.dumps(asdict(entry) | {"when": entry.when.isoformat()}).encode() + b"\n")
    except (OSError, SurecutError) as error:
        _log.warning("The model's history was not saved: %s", error)
