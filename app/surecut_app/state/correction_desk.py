"""A run's likely labelling mistakes at the desk. The answers go into the project's table, for its next run."""

from collections.abc import Sequence

from surecut.model.mistakes import Mistake
from surecut.presentation.wording import percent
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import counted, quoted
from surecut_app.state.desk import ROWS_AHEAD, Desk, Overview, RowContext
from surecut_app.state.runs import Run
from surecut_app.state.workspace import Workspace


class CorrectionDesk(Desk):
    def __init__(self, workspace: Workspace, run: Run, mistakes: Sequence[Mistake]) -> None:
        table, rows, names = workspace.table, [mistake.row for mistake in mistakes], run.table.grid.names
        assert table and run.table.label
        is_alike = (table.label, table.grid.names) == (run.table.label, names)
        if (
            not is_alike
            or table.row_count < run.table.row_count
            or table.text(rows, names) != run.table.text(rows, names)
        ):
            raise SurecutError("The table has been changed since this run. Run again, and then correct its mistakes.")
        super().__init__(table, run.table.label)
        self._workspace, self._classes = workspace, list(run.result.classes)
        corrected = table.corrections.of_column(self.label)
        self._mistakes = {mistake.row: mistake for mistake in mistakes if mistake.row not in corrected}
        self._seen: list[int] = []
        self.move_on()

    @property
    def classes(self) -> Sequence[str]:
        return self._classes

    def upcoming(self) -> list[int]:
        return list(self._mistakes)[len(self._seen) :][:ROWS_AHEAD]

    def likeliest(self, row: int) -> list[str]:
        return [self._mistakes[row].suggested, self._mistakes[row].label]

    def overview(self) -> Overview:
        left, corrected = len(self._mistakes) - len(self._seen), len(self.table.corrections.of_column(self.label))
        lead = f"{counted(left, 'likely mistake')} to check." if left else "No likely mistake is left to check."
        news = f"{counted(corrected, 'label')} corrected, for the next run. Save the project to keep that."
        return Overview((lead, news, "Your data file is not changed."), 1 - left / max(len(self._mistakes), 1))

    def when_empty(self) -> str:
        return "Close the desk and run again, to learn from the corrected labels."

    def explain(self, row: int, job: Job) -> RowContext:
        mistake = self._mistakes[row]
        others = f"{percent(mistake.share, 0)} of its neighbours are {quoted(mistake.suggested)}"
        return RowContext(f"It is labelled {quoted(mistake.label)}, but {others}.")

    def add_class(self, name: str) -> str:
        if name not in self._classes:
            self._classes.append(name)
        return name

    def _record(self, row: int, name: str) -> None:
        self._seen.append(row)
        self._relabel(row, name)

    def _skip(self, row: int) -> None:
        self._seen.append(row)

    def _undo(self) -> list[int]:
        if not self._seen:
            return []
        row = self._seen.pop()
        self._relabel(row, self._mistakes[row].label)
        return [row]

    def _relabel(self, row: int, name: str) -> None:
        if name == self._mistakes[row].label:
            name = self.table.text([row], [self.label])[0][0]  # in its own spelling, it is no correction
        table = self.table.with_corrected_labels({row: name})
        if table.corrections != self.table.corrections:
            self.table = table
            self._workspace.edit_table(table)
