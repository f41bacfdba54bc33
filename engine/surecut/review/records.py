"""Every change to a review goes through here: first to the journal, if there is one, and then into memory."""

import hashlib
import zlib
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from surecut.io.grid import Grid
from surecut.review.audit import AuditAttempt
from surecut.review.journal import Journal, Step, packed, row_keys, unpacked
from surecut.review.ledger import NO_LABEL, How, Ledger
from surecut.runtime.errors import SurecutError


class Records:
    def __init__(self, grid: Grid, ledger: Ledger, model: str, path: Path | None) -> None:
        """`model` tells the model that scored the file from any other."""
        self._grid, self.ledger, self._model = grid, ledger, model
        self.attempt: AuditAttempt | None = None
        self.first_attempt: AuditAttempt | None = None  # with this file and this model
        self.attempts = self.lost_answers = 0
        self.dealt = 0  # how much of the attempt's order anyone may have seen
        self.handed_out = np.zeros(len(grid), bool)
        self._journal = None
        if path:
            journal = Journal(path)
            try:
                for step in journal.steps():
                    self._replay(step)
            except (ValueError, LookupError, TypeError, zlib.error):
                raise SurecutError(f"{path} is damaged. Move it away to start the review again.") from None
            self._journal = journal

    @cached_property
    def keys(self) -> np.ndarray:
        return row_keys(self._grid)

    @cached_property
    def index(self) -> Any:
        """From keys to rows."""
        import pandas as pd

        return pd.Index(self.keys)

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.keys.astype("<u8").tobytes()).hexdigest()[:24]

    def add_class(self, name: str) -> None:
        if self._journal:
            self._journal.add({"step": "class", "name": name})
        self.ledger.place_of(name)

    def enter(self, rows: np.ndarray, labels: np.ndarray, how: How) -> None:
        if self._journal:
            keys = packed(self.keys[rows], "<u8")
            step = {"step": "rows", "how": how.name, "keys": keys, "dealt": self.dealt}
            self._journal.add(step | self._named(labels))
        self.ledger.enter(rows, labels, how, self.dealt)

    def undo(self) -> np.ndarray:
        if self._journal:
            self._journal.add({"step": "undo"})
        return self.ledger.undo()

    def hand_out(self, rows: np.ndarray) -> None:
        if self._journal:
            self._journal.add({"step": "handout", "keys": packed(self.keys[rows], "<u8"), "dealt": self.dealt})
        self.handed_out[rows] = True

    def begin(self, attempt: AuditAttempt) -> None:
        if self._journal:
            arrays = {"rows": packed(attempt.rows, "<i4"), "doubt": packed(attempt.doubt, "<f4")}
            arrays["weights"] = packed(attempt.weights, "<f4")
            made = {"file": self.fingerprint, "model": self._model, "promised": attempt.promised}
            self._journal.add({"step": "attempt", **made, **arrays, **self._named(attempt.answers)})
        self.attempt, self.attempts, self.dealt = attempt, attempt.number, 0
        self.first_attempt = self.first_attempt or attempt

    def _named(self, labels: np.ndarray) -> Step:
        used, places = np.unique(labels, return_inverse=True)
        names = [None if label == NO_LABEL else self.ledger.classes[label] for label in used]
        return {"classes": names, "labels": packed(places, "<i4")}

    def _labels(self, step: Step) -> np.ndarray:
        used = [NO_LABEL if name is None else self.ledger.place_of(str(name)) for name in step["classes"]]
        return np.array(used, np.int32)[unpacked(step["labels"], "<i4")]

    def _replay(self, step: Step) -> None:
        self.dealt = 0 if step["step"] == "attempt" else int(step.get("dealt", self.dealt))
        match step["step"]:
            case "class":
                self.ledger.place_of(str(step["name"]))
            case "undo":
                self.ledger.undo()
            case "rows":
                rows, labels = self.index.get_indexer(unpacked(step["keys"], "<u8")), self._labels(step)
                self.lost_answers += int(((rows < 0) & (labels != NO_LABEL)).sum())
                self.ledger.enter(rows[rows >= 0], labels[rows >= 0], How[step["how"]], self.dealt)
            case "handout":
                rows = self.index.get_indexer(unpacked(step["keys"], "<u8"))
                self.handed_out[rows[rows >= 0]] = True
            case "attempt":
                self.attempts, self.attempt = self.attempts + 1, None
                if (step["file"], step["model"]) == (self.fingerprint, self._model):
                    rows, answers = unpacked(step["rows"], "<i4").astype(np.int64), self._labels(step)
                    doubt, weights = (unpacked(step[name], "<f4").astype(float) for name in ("doubt", "weights"))
                    self.attempt = AuditAttempt(self.attempts, rows, answers, doubt, weights, bool(step["promised"]))
                    self.first_attempt = self.first_attempt or self.attempt
            case _:
                raise LookupError(step["step"])
