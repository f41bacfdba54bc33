"""`surecut.Review`: a review session for a DataFrame, whose rows go by their index labels."""

import os
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from surecut.api.model import Model
from surecut.api.relearning import Relearned, relearn
from surecut.api.run_options import GOAL_OPTIONS, goal_of
from surecut.api.table_options import TABLE_OPTIONS, open_table
from surecut.api.training import checked_keywords
from surecut.io.frames import column_cells
from surecut.model.column_names import names_beside
from surecut.presentation.report.review_page import review_report
from surecut.presentation.review_words import audit_line, guarantee, progress_line
from surecut.presentation.writers.html import page_bytes
from surecut.review.explanation import RowExplanation
from surecut.review.finished_file import added_columns, write_finished
from surecut.review.handout import Returned, hand_out, take_back
from surecut.review.progress import Progress
from surecut.review.session import Session
from surecut.runtime.atomic import atomic_write, refuse_to_overwrite
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.table.reading import table_from_frame

if TYPE_CHECKING:
    import pandas as pd

BATCH = 20


class Review:
    """Finish a file with as few answers from a person as the goal allows.

    Give `label` for a backlog, in which rows with a blank label need one, or `model` for a file to score. The other
    keywords are those of `surecut.train` for the goal, the columns and reading a path.
    """

    def __init__(
        self,
        frame: Any,
        label: Any = None,
        *,
        model: Model | None = None,
        classes: Iterable[Any] = (),
        seed: int = 0,
        journal: str | Path | None = None,
        **options: Any,
    ) -> None:
        import pandas as pd

        given = checked_keywords(options, (*TABLE_OPTIONS, *GOAL_OPTIONS), "surecut.Review")
        if label is None and model is None:
            raise SurecutError("A review needs label=, the column to fill in, or model=, a model to score the rows.")
        if model is not None and not isinstance(model, Model):
            raise SurecutError("model= takes what surecut.train or surecut.load_model returns.")
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise SurecutError(f"The seed must be a whole number from 0 up, and {seed!r} is not.")
        self._frame = frame.copy(deep=False) if isinstance(frame, pd.DataFrame) else None
        if self._frame is not None and not frame.index.is_unique:
            raise SurecutError("The frame's index repeats, so it cannot name rows. Call reset_index() first.")
        is_path = isinstance(frame, str | os.PathLike)
        table = open_table(frame if is_path else table_from_frame(frame, keep=("empty-rows",)), given)
        self._index = pd.RangeIndex(table.row_count) if self._frame is None else frame.index
        self._model, goal, kept = model, goal_of(given), Path(journal) if journal else None
        names = [_spelt(name) for name in classes]
        if model:
            self.session = Session.of_scored(table, model.pipeline, goal, int(seed), kept)
        else:
            self.session = Session.of_backlog(table, goal, str(label), names, int(seed), kept)
        for name in names:
            self.session.add_class(name)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.session.classes

    @property
    def progress(self) -> Progress:
        return self.session.progress()

    def next_rows(self, count: int = BATCH) -> list[Hashable]:
        """Up to so many rows to answer, and none once the file is finished. It learns first, if that is due."""
        if count < 1:
            raise SurecutError("Ask for at least one row.")
        if lesson := self.session.lesson():
            self.session.adopt(lesson.run())
        return self._index[self.session.next_rows(count)].tolist()

    def likeliest(self, row: Hashable) -> list[tuple[str, float]]:
        return self.session.likeliest(self._rows([row])[0])

    def explain(self, row: Hashable) -> RowExplanation:
        return self.session.explain(self._rows([row])[0])

    def answer(self, answers: "Mapping[Any, Any] | pd.Series") -> None:
        """A class that is new is added, and a row with a blank answer is skipped."""
        answers = dict(answers.items())
        typed = dict(zip(self._rows(answers), map(_spelt, answers.values()), strict=True))
        names = {text: self.session.add_class(text) for text in dict.fromkeys(typed.values()) if text}
        self.session.skip(*(row for row, text in typed.items() if not text))
        self.session.answer({row: names[text] for row, text in typed.items() if text})

    def answer_all(self, rows: Iterable[Hashable], label: Any) -> None:
        """One class for rows that were not looked at one by one. The audit takes none of it as evidence."""
        self.session.answer_all(self._rows(rows), self.session.add_class(_spelt(label)))

    def skip(self, rows: Iterable[Hashable]) -> None:
        self.session.skip(*self._rows(rows))

    def revisit_skipped(self) -> None:
        self.session.revisit_skipped()

    def undo(self) -> list[Hashable]:
        return self._index[self.session.undo()].tolist()

    def result(self) -> "pd.DataFrame":
        """Every row, with `prediction`, and `decision`: auto, person, or review while it is still open."""
        import pandas as pd

        frame = self.session.table.grid.typed().to_pandas() if self._frame is None else self._frame
        added = pa.table(added_columns(self.session)).to_pandas().set_axis(frame.index)
        names = names_beside(list(frame.columns), list(added.columns))
        return pd.concat([frame.set_axis(names, axis=1), added], axis=1)

    def save(self, path: str | Path) -> None:
        """The result, as .csv, .tsv, .xlsx or .parquet."""
        write_finished(self.session, path)

    def save_report(self, path: str | Path) -> None:
        """One page of HTML on what was done, and what is guaranteed."""
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise SurecutError(f"{path}: the report is saved as .html.")
        refuse_to_overwrite(path, *self.session.inputs)
        with atomic_write(path) as file:
            file.write(page_bytes(review_report(self.session), Job()))

    def hand_out(self, path: str | Path, count: int) -> int:
        """Up to so many of the next rows, as a workbook with a drop-down. Gives how many it wrote."""
        self.next_rows(count)
        return hand_out(self.session, path, count)

    def take_back(self, path: str | Path) -> Returned:
        """The answers in such a workbook. Those that conflict with earlier ones are listed, and not taken."""
        found, labels = take_back(self.session, path), self._index
        conflicts = tuple(replace(each, row=labels[each.row]) for each in found.conflicts)
        return replace(found, conflicts=conflicts, unknown=tuple((labels[row], text) for row, text in found.unknown))

    def learn(self, past: Any = None, **options: Any) -> Relearned:
        """Train on the answers, and on `past`: the model's own training rows, with the keywords that read them."""
        table = None
        if past is not None:
            given = checked_keywords(options | {"label": self.session.source.label}, TABLE_OPTIONS, "Review.learn")
            if self._model is None:
                raise SurecutError("A backlog has no past rows. Put them in its frame, with their labels.")
            table = open_table(past, given)
        return relearn(self.session, self._model, table)

    def _rows(self, labels: Iterable[Hashable]) -> list[int]:
        wanted = list(labels)
        rows = self._index.get_indexer(wanted) if wanted else np.empty(0, np.int64)
        if (rows < 0).any():
            raise SurecutError(f"The frame has no row {wanted[int(np.argmin(rows))]!r}.")
        return rows.tolist()

    def __str__(self) -> str:
        progress, goal = self.progress, self.session.goal
        return "\n".join(filter(None, (progress_line(progress), audit_line(progress, goal), guarantee(progress, goal))))

    def __repr__(self) -> str:
        return f"<Review {progress_line(self.progress)}>"


def _spelt(label: Any) -> str:
    """As the same value would be in a column: 1.0 is `1`, and NaN is blank."""
    return label.strip() if isinstance(label, str) else column_cells([label]).text()[0].as_py().strip()
