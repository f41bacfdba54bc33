"""Runs, one after another."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from surecut.classifiers.base import Finding
from surecut.evaluation.merit import merit
from surecut.evaluation.result import Snapshot
from surecut.evaluation.spec import RunSpec
from surecut.presentation.run_words import work_text
from surecut.promise.goal import NO_GOAL
from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.jobs import Job
from surecut.table.table import Table
from surecut_app.actions.context import ActionContext
from surecut_app.actions.installing import installs_among
from surecut_app.errors import cause_or_raise
from surecut_app.state.events import Event
from surecut_app.state.runs import LiveRun, Run
from surecut_app.tasks import Task
from surecut_app.views.results.details import FindingDialog

COMPARED = "Every method is exact, so they differ only in how much work they do. The search method 'auto' picks one."


@dataclass(frozen=True)
class _QueuedRun:
    spec: RunSpec
    table: Table
    test_table: Table | None
    place: str = ""  # in a comparison, such as "2 of 9"


class _Warnings(logging.Handler):
    """Passes on what the engine warns of during a run, such as a fit that will take minutes."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.latest = ""

    def emit(self, record: logging.LogRecord) -> None:
        self.latest = record.getMessage()


def _news_of(run: Run | None) -> str:
    if run is None or run.result.cancelled:
        return "Cancelled."
    return f"{run.result.description} {work_text(run.result)}".strip()


def _steps(order: _QueuedRun, number: int, confidence: str, warnings: _Warnings, job: Job) -> Iterator[Snapshot | Run]:
    from surecut.evaluation.run import run

    logging.getLogger("surecut").addHandler(warnings)
    try:
        for snapshot in run(order.table, order.spec, job, order.test_table):
            if snapshot.result:
                finished = Run(number, snapshot.result, order.table, order.test_table, overlaid=bool(order.place))
                finished.promise(order.spec.goal, confidence)
                if order.place:
                    finished.merit = merit(snapshot.result)
                yield finished
            else:
                with suppress(Cancelled):  # the run notices it too, and ends with what it has
                    job.report(snapshot.status, snapshot.progress)
                yield snapshot
    finally:
        logging.getLogger("surecut").removeHandler(warnings)


class Running:
    def __init__(self, context: ActionContext) -> None:
        self.comparing = Event()
        self._context, self._workspace = context, context.workspace
        self._queue: list[_QueuedRun] = []
        self._task: Task | None = None
        self._comparison: Task | None = None
        self._live: LiveRun | None = None
        self._warnings = _Warnings()
        self._compared: list[int] = []  # the numbers of the runs of "Run all algorithms"
        self._skipped: list[str] = []
        context.tasks.changed.connect(self._watch)
        context.tasks.ended.connect(self._ended)
        self._workspace.replaced.connect(self._abandon)

    @property
    def busy(self) -> bool:
        """Not while a cancelled run winds down: the next may be asked for, and waits its turn."""
        return bool(self._queue) or any(task and task.active for task in (self._task, self._comparison))

    @property
    def can_finish_early(self) -> bool:
        return bool(self._task and self._task.active and not self._task.job.finishing_early)

    def run(self) -> None:
        self._order(lambda _: [self._workspace.setup.spec(self._workspace.goal)])

    def run_all(self) -> None:
        self._order(lambda table: self._workspace.setup.specs_for_all(table, self._workspace.goal))

    def cancel(self) -> None:
        """Everything that shows progress, and any run that waits its turn."""
        self._queue = []
        self._context.tasks.cancel_shown()

    def finish_early(self) -> None:
        if self._task:
            self._task.job.finish_early()
            self._context.tasks.changed.emit()

    def compare_methods(self) -> None:
        table, setup, dialogs = self._workspace.table, self._workspace.setup, self._context.dialogs

        def work(job: Job) -> Finding:
            from surecut.evaluation.compare_methods import compare_methods

            assert table
            return compare_methods(table, setup.spec(NO_GOAL, "knn"), job)

        def show(finding: Finding) -> None:
            dialogs.run(FindingDialog(finding, COMPARED, dialogs.parent))

        stopping = self._context.tasks.stopping()
        self._comparison = self._context.attempt(
            "Comparing the searches", work, show, "Nothing was compared.", stopping
        )

    def _order(self, make_specs: Callable[[Table], list[RunSpec]]) -> None:
        table = self._workspace.table
        if table is None or self.busy:
            return
        try:
            specs = make_specs(table)
        except SurecutError as error:
            self._context.refuse("Check the settings.", error)
            return
        test_table = self._workspace.test_table if specs[0].protocol == "file" else None
        places = [f"{place} of {len(specs)}" for place in range(1, len(specs) + 1)] if len(specs) > 1 else [""]
        self._queue = [_QueuedRun(spec, table, test_table, place) for spec, place in zip(specs, places, strict=True)]
        self._compared, self._skipped = [], []
        if len(specs) > 1:
            for run in self._workspace.runs:
                run.overlaid = False
            self.comparing.emit()
        self._context.say("Waiting for the cancelled run to stop…" if self._task else "")
        self._next()

    def _next(self) -> None:
        if self._queue and not self._task:
            order, self._warnings = self._queue.pop(0), _Warnings()
            self._live = live = self._workspace.begin_run(order.spec, order.place)
            work = partial(_steps, order, live.number, self._workspace.confidence_of(live), self._warnings)
            failed, title, tasks = (
                partial(self._failed, order),
                f"Running {order.spec.entry.title}",
                self._context.tasks,
            )
            after = [*tasks.stopping(), *installs_among(tasks)]
            self._task = tasks.start(work, each=self._advance, done=self._end, failed=failed, title=title, after=after)
        self._context.tasks.changed.emit()

    def _advance(self, step: Snapshot | Run) -> None:
        if isinstance(step, Snapshot) and self._task:
            self._task.seconds_left = step.seconds_left
            self._workspace.advance_run(step)

    def _watch(self) -> None:
        task, live = self._task, self._live
        if task and live and task.job.cancelled and not live.stopped:
            self._queue, self._compared = [], []
            self._workspace.stop_run()
        elif live and live.warning != self._warnings.latest:
            self._workspace.warn_of_run(self._warnings.latest)

    def _end(self, run: Run | None) -> None:
        watched, live = self._workspace.current is None, self._live
        self._task = self._live = None
        self._workspace.end_run(run)
        self._context.say(_news_of(run))
        if run and live and live.place and not live.stopped:
            self._compared.append(run.number)
        if self._queue:
            self._next()
        elif self._compared:
            self._conclude(watched)

    def _conclude(self, show_best: bool) -> None:
        runs = [run for run in self._workspace.runs if run.number in self._compared]
        skipped, self._compared, self._skipped = self._skipped, [], []
        if runs and show_best:
            best = max(runs, key=lambda run: run.merit)
            self._workspace.select(best)
            self._context.say(f"Showing {best.spec.entry.title}, which did best on the tested rows.")
        if skipped:
            self._context.dialogs.refuse("Some algorithms could not run.", "\n\n".join(skipped))

    def _failed(self, order: _QueuedRun, error: BaseException) -> None:
        if order.place and self._compared and isinstance(error, SurecutError):
            self._skipped.append(f"{order.spec.entry.title}: {error}")
            self._end(None)
            return
        self._queue, self._compared = [], []
        self._end(None)
        self._context.say("")
        self._context.dialogs.refuse(f"{order.spec.entry.title} could not run.", cause_or_raise(error))

    def _ended(self, task: Task) -> None:
        if task is self._task:  # cancelled before it had anything to show
            self._end(None)

    def _abandon(self) -> None:
        for task in filter(None, (self._task, self._comparison)):
            task.abandon()
        self._queue, self._compared, self._task, self._live = [], [], None, None
