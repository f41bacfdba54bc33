"""Reports, tables and plots, from the frozen result of the run that is shown."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QApplication, QLabel

from surecut.runtime.atomic import atomic_write
from surecut.runtime.jobs import Job
from surecut_app.actions.context import ActionContext
from surecut_app.export import export_report
from surecut_app.state.runs import Outcome, Run
from surecut_app.views.dialogs import Kinds
from surecut_app.views.plots.curves_panel import CurvesPanel

REPORTS = {".html": "Web pages", ".pdf": "PDF documents", ".xlsx": "Excel workbooks"}
PICTURES = {".png": "PNG pictures", ".svg": "SVG drawings"}
CSV = {".csv": "CSV files"}


def _as_png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


class Exporting:
    def __init__(self, context: ActionContext, curves: CurvesPanel) -> None:
        self._context, self._workspace, self._curves = context, context.workspace, curves

    def report(self, suffix: str) -> None:
        outcome, results = self._workspace.outcome, [run.result for run in self._workspace.comparable_runs()]
        if outcome and (path := self._ask("report", {suffix: REPORTS[suffix]} | REPORTS)):

            def work(job: Job) -> None:
                from surecut.presentation.report.sections import build_report

                run, shown = outcome.run, replace(outcome.shown, typed_promise=outcome.settled_promise())
                export_report(path, build_report(run.table, shown, results, run.test_table, job), job)

            self._context.write(path, work)

    def predictions(self) -> None:
        if (outcome := self._workspace.outcome) and (path := self._ask("predictions", CSV)):
            self._context.write(path, partial(_write_predictions, path, outcome))

    def curves(self) -> None:
        from surecut.presentation.exports import write_curves

        if (run := self._workspace.current) and (path := self._ask("curves", CSV)):
            self._context.write(path, partial(write_curves, path, run.result))

    def plots(self) -> None:
        if path := self._ask("plots", PICTURES):
            board = self._curves.board
            picture = board.drawing() if path.suffix.lower() == ".svg" else board.image()

            def work(_: Job) -> None:
                with atomic_write(path) as file:
                    file.write(picture if isinstance(picture, bytes) else _as_png(picture))

            self._context.write(path, work)

    def copy_plots(self) -> None:
        self._curves.board.copy()
        self._context.say("Copied the plots.")

    def copy_selection(self) -> None:
        widget = QApplication.focusWidget()
        if isinstance(widget, QLabel):
            QGuiApplication.clipboard().setText(widget.selectedText())
        elif copy := getattr(widget, "copy", None):
            copy()

    def voters(self, run: Run, row: int) -> None:
        if path := self._ask(f"row-{row + 1}-voters", CSV):
            self._context.write(path, lambda job: run.explainer.write_voters(row, path, job))

    def _ask(self, what: str, kinds: Kinds) -> Path | None:
        return self._context.dialogs.file_to_save("Export", f"{self._workspace.stem}-{what}", kinds)


def _write_predictions(path: Path, outcome: Outcome, job: Job) -> None:
    from surecut.presentation.exports import write_predictions

    run, promise = outcome.run, outcome.settled_promise()
    policy = promise.policy if promise else None
    write_predictions(path, run.tested_table, run.result, job, policy=policy, confidence=outcome.confidence)
