"""Training rows whose labels their neighbours contradict most strongly."""

from PySide6.QtWidgets import QWidget

from surecut.model.mistakes import Mistake, likely_mistakes
from surecut.presentation.shown import ShownRun
from surecut_app.errors import cause_or_raise
from surecut_app.state.row_list import DATA_COLUMNS
from surecut_app.state.runs import Outcome, Run
from surecut_app.tasks import Task, Tasks
from surecut_app.views.menus import Menus
from surecut_app.views.widgets.basic import ShortLabel, column, row
from surecut_app.views.widgets.tables import ListView, StyledCell, share_cell


class Mistakes(QWidget):
    """They are looked for when the tab is first shown."""

    def __init__(self, tasks: Tasks, menus: Menus) -> None:
        super().__init__()
        self._tasks = tasks
        self._run: Run | None = None
        self._shown: ShownRun | None = None
        self._search: Task | None = None
        self.caption = ShortLabel("muted")
        self.table = ListView("Likely labelling mistakes")
        top = row(self.caption, menus.button("correct", "link", "Correct them at the desk"), grow=self.caption)
        self.setLayout(column(top, self.table, margin=4, spacing=3))
        tasks.ended.connect(self._ended)

    def show_outcome(self, outcome: Outcome | None) -> None:
        run = outcome.run if outcome else None
        before, self._shown = self._shown, outcome.shown if outcome else None
        if run is self._run:
            if run and run.mistakes and before and self._shown and before.class_names != self._shown.class_names:
                self._show(run.mistakes)
            return
        self._run = run
        if self._search:
            self._search.abandon()
        self._search = None
        self.table.fill((), ())
        self.caption.setText("Looking…" if run else "")
        if run and run.mistakes is not None:
            self._show(run.mistakes)
        elif run:
            self._search = self._tasks.start(
                lambda job: likely_mistakes(run.table, run.result, job),
                done=self._show,
                failed=self._failed,
                title="Looking for labelling mistakes",
            )

    def _show(self, mistakes: tuple[Mistake, ...]) -> None:
        assert self._run and self._shown
        self._run.mistakes, self._search, table = mistakes, None, self._run.table
        names = [name for name in table.names[:DATA_COLUMNS] if name not in (table.label, table.id_column)]
        values = table.text([mistake.row for mistake in mistakes], names)
        rows = [
            (StyledCell(m.id), self._shown.name(m.label), self._shown.name(m.suggested), share_cell(m.share), *rest)
            for m, rest in zip(mistakes, values, strict=True)
        ]
        self.table.fill((table.id_column or "Row", "Labelled", "Neighbours say", "Their share", *names), rows)
        found = "Training rows whose neighbours contradict their label, the strongest first. They are worth checking."
        self.caption.setText(found if mistakes else "No training row is strongly contradicted by its neighbours.")

    def _failed(self, error: BaseException) -> None:
        self._search = None
        self.caption.setText(cause_or_raise(error))

    def _ended(self, task: Task) -> None:
        if task is self._search:
            self._run = self._search = None
            self.caption.setText("Cancelled. Come back to this tab to look again.")
