"""The open project. Views listen to its events, and every change goes through its methods."""

import math
import re
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from surecut.evaluation.curves import Curve
from surecut.evaluation.result import Snapshot
from surecut.evaluation.spec import RunSpec
from surecut.presentation.shown import checked_names
from surecut.project.project import Project, SavedRun
from surecut.project.project_file import ProjectFile
from surecut.promise.goal import NO_GOAL, Goal
from surecut.runtime.errors import SurecutError
from surecut.table.table import Table
from surecut_app.state.events import Event
from surecut_app.state.goals import with_amounts, within
from surecut_app.state.readiness import obstacle_to_running
from surecut_app.state.runs import LiveRun, Outcome, Run, same_data
from surecut_app.state.setup import Setup, classes_of

FIRST_GOAL = Goal(0.9)
QUICK_RUNS = 10  # the latest keep their splits' models at hand


def stem_of(file_name: str) -> str:
    """For naming the files that are made from this one."""
    return Path(re.sub(r"(?i)\.(gz|bz2|xz|zst|zip)$", "", file_name)).stem


class Workspace:
    def __init__(self) -> None:
        self.replaced = Event()  # another table or project is about to be shown
        self.data_changed = Event()  # the table, the test file or the whole setup
        self.runs_changed = Event()  # the runs, which is shown, by which confidence, or the goal
        self.curves_changed = Event()  # those, or a snapshot
        self.threshold_changed = Event()  # any of those, or the threshold
        self.edited = Event()  # anything that a project holds, or whether it is saved
        self.setup, self.goal = Setup(), FIRST_GOAL
        self.opening = 0  # counts the tables and projects that have been open
        self.data_changed.connect(self._check_table)  # before any view hears of it
        self._clear()

    def _clear(self) -> None:
        self.table: Table | None = None
        self.test_table: Table | None = None
        self.file: ProjectFile | None = None
        self.obstacle = obstacle_to_running(None)
        self.runs: list[Run] = []
        self.live: LiveRun | None = None
        self.current: Run | None = None  # None while the live run is watched
        self.outcome: Outcome | None = None
        self.hand_set: float | None = None
        self.all_confidences = False
        self._class_names: dict[str, dict[str, str]] = {}  # for display, by the label column
        self._earlier_goals: dict[str, Goal] = {}  # by the label column that each was set for
        self._confidence: str | None = None
        self.revision = self._saved_revision = 0
        self.opening += 1
        self.replaced.emit()

    # Data

    def start_with(self, table: Table | None) -> None:
        self._clear()
        self.table = table
        if self.goal:
            self.goal = with_amounts(self.goal) or FIRST_GOAL
        self.setup.forget_classes()
        self.setup.numbers.pop("order_by", None)
        if self.setup.protocol == "file":
            self.setup.protocol = Setup.protocol
        self.data_changed.emit()
        self._show(None)

    def edit_table(self, table: Table) -> None:
        """Earlier runs keep the table as it was."""
        if self.table and table.label != self.table.label:
            self.setup.forget_classes()
            self._earlier_goals[str(self.table.label)] = self.goal
            self.goal = with_amounts(self.goal, self._earlier_goals.pop(str(table.label), NO_GOAL))
        if classes := classes_of(table):
            self.goal = within(self.goal, classes)
        self.table = table
        self.data_changed.emit()
        self.refresh()

    def set_test_table(self, table: Table) -> None:
        self.test_table, self.setup.protocol = table, "file"
        self.data_changed.emit()
        self.touch()

    def _check_table(self) -> None:
        self.obstacle = obstacle_to_running(self.table)

    @property
    def name(self) -> str:
        return self.file.path.name if self.file else self.table.name if self.table else ""

    @property
    def stem(self) -> str:
        return stem_of(self.name)

    def data_files(self) -> set[Path]:
        tables = [self.table, self.test_table, *(table for run in self.runs for table in (run.table, run.test_table))]
        return {table.path for table in tables if table and table.path}

    # Runs

    def begin_run(self, spec: RunSpec, place: str) -> LiveRun:
        self.live = LiveRun(max((run.number for run in self.runs), default=0) + 1, spec, place)
        self._show(None)
        return self.live

    def advance_run(self, snapshot: Snapshot) -> None:
        if self.live:
            self.live.snapshot = snapshot
            if self.current is None:
                self.curves_changed.emit()
                self.threshold_changed.emit()

    def warn_of_run(self, warning: str) -> None:
        if self.live:
            self.live.warning = warning
            self.threshold_changed.emit()

    def stop_run(self) -> None:
        if self.live:
            self.live.stopped = True
            self.refresh()

    def end_run(self, run: Run | None) -> None:
        """A run that was cancelled before its first split has no result, but its candidates' curves stay in view."""
        if run or not (self.live and self.live.stopped and self.live.snapshot):
            self.live = None
        self.runs += [run] if run else []
        for old in self.runs[:-QUICK_RUNS]:
            if old is not self.current:
                old.shed_caches()
        if self.current or self.live:
            self.refresh()
        else:
            self._show(self.runs[-1] if self.runs else None)

    def remove_current_run(self) -> None:
        if self.current:
            self.runs.remove(self.current)
            self._show(self.runs[-1] if self.runs else None)

    def comparable_runs(self) -> list[Run]:
        """Those on the same rows and columns as the run that is shown."""
        return [run for run in self.runs if self.current and same_data(run.table, self.current.table)]

    def select(self, run: Run | None) -> None:
        if run is not self.current:
            self._show(run)

    def overlay(self, run: Run, overlaid: bool) -> None:
        run.overlaid = overlaid
        self.refresh()

    def _show(self, run: Run | None) -> None:
        self.current, self.hand_set = run, None
        self.refresh()

    # What is made of the run that is shown

    @property
    def shown(self) -> Run | LiveRun | None:
        return self.current or self.live

    def confidence_of(self, run: Run | LiveRun) -> str:
        names = [confidence.name for confidence in run.confidences]
        return self._confidence if self._confidence and self._confidence in names else names[0]

    @property
    def curve(self) -> Curve | None:
        if self.current:
            return self.current.result.curve(self.confidence_of(self.current))
        return (
            self.live.snapshot.curves.get(self.confidence_of(self.live)) if self.live and self.live.snapshot else None
        )

    def set_confidence(self, name: str) -> None:
        self._confidence = name
        self._show(self.current)

    def show_all_confidences(self, wanted: bool) -> None:
        self.all_confidences = wanted
        self.refresh()

    def set_goal(self, goal: Goal) -> None:
        if goal != self.goal:
            self.goal = goal
            self._show(self.current)

    def set_threshold(self, threshold: float | None) -> None:
        """None goes back to the promise."""
        if threshold != self.hand_set and self.shown:
            self.hand_set = threshold
            self._decide()
            self.threshold_changed.emit()
            self.touch()

    def class_names(self, run: Run) -> dict[str, str]:
        """Names that were given for another run's classes may clash in this one, which then keeps its own."""
        with suppress(SurecutError):
            return checked_names(self._class_names.get(str(run.table.label), {}), run.result.classes)
        return {}

    def class_name(self, typed: str) -> str:
        """How a class of the open table is shown."""
        return self._class_names.get(str(self.table and self.table.label), {}).get(typed, typed)

    def name_classes(self, run: Run, names: dict[str, str]) -> None:
        before = self._class_names.get(label := str(run.table.label), {})
        self._class_names[label] = {typed: before[typed] for typed in before.keys() - run.result.classes} | names
        self.refresh()

    def goal_for(self, run: Run | LiveRun) -> Goal:
        """As far as it speaks of this run's classes. With the goal switched off, a run that had one keeps it."""
        if isinstance(run, LiveRun):
            return self.goal or run.spec.goal
        return within(self.goal_for_label(run), run.result.classes) or run.spec.goal

    def goal_for_label(self, run: Run) -> Goal:
        if self._predicts_the_label(run):
            return self.goal
        return with_amounts(self.goal, self._earlier_goals.get(str(run.table.label), NO_GOAL))

    def adopt_goal(self, run: Run, goal: Goal) -> None:
        """One that was offered for this run. What the present goal says of classes that the run lacks is kept."""
        before = self.goal_for_label(run)
        max_miss, costs = dict(before.max_miss) | dict(goal.max_miss), dict(before.costs) | dict(goal.costs)
        goal = replace(goal, max_miss=tuple(max_miss.items()), costs=tuple(costs.items()))
        if not self._predicts_the_label(run):
            self._earlier_goals[str(run.table.label)] = goal
            goal = with_amounts(goal, self.goal)
        self.goal = goal
        self._show(self.current)

    def _predicts_the_label(self, run: Run) -> bool:
        return self.table is not None and run.table.label == self.table.label

    def refresh(self, edited: bool = True) -> None:
        self._decide()
        for event in (self.runs_changed, self.curves_changed, self.threshold_changed):
            event.emit()
        if edited:
            self.touch()

    def _decide(self) -> None:
        run, before = self.current, self.outcome
        if run is None:
            self.outcome = None
            return
        confidence, goal = self.confidence_of(run), self.goal_for(run)
        certified = run.known_promise(goal, confidence)
        if not certified and goal and before and (before.run, before.confidence) == (run, confidence):
            certified = before.certified  # stands for the moment that the new one takes, so that nothing flickers
        self.outcome = Outcome(run, confidence, goal, certified, self.hand_set, self.class_names(run))

    # Saving

    def touch(self) -> None:
        self.revision += 1
        self.edited.emit()

    @property
    def unsaved(self) -> bool:
        """A file that was only opened is no work to lose."""
        if self.table is None or self.revision == self._saved_revision:
            return False
        return bool(self.runs or self.file or any(self.table.choices().values()))

    def mark_saved(self, file: ProjectFile, revision: int) -> None:
        self.file, self._saved_revision = file, revision
        self.edited.emit()

    def project(self) -> Project:
        assert self.table
        view = {
            "setup": asdict(self.setup),
            "goal": self.goal.state(),
            "earlier_goals": {label: goal.state() for label, goal in self._earlier_goals.items()},
            "numbers": [run.number for run in self.runs],
            "overlaid": [run.number for run in self.runs if run.overlaid],
            "current": self.current.number if self.current else None,
            "confidence": self._confidence,
            "all_confidences": self.all_confidences,
            "class_names": dict(self._class_names),
            "threshold": self.hand_set if self.current else None,
        }
        runs = tuple(SavedRun(run.result, run.table, run.test_table) for run in self.runs)
        return Project(self.table, runs, view, self.test_table)

    def restore(self, project: Project, file: ProjectFile | None, saved: bool) -> None:
        self._clear()
        self.file = file
        self.table, self.test_table, self.setup = project.table, project.test_table, Setup()
        self.runs = [Run(n, each.result, each.table, each.test_table) for n, each in enumerate(project.runs, 1)]
        self.current, self.goal = self.runs[-1] if self.runs else None, with_amounts(self.goal)
        with suppress(
            TypeError, ValueError, KeyError, OverflowError, SurecutError
        ):  # a bad view must not cost the runs
            self._restore_view(project.view)
        self.data_changed.emit()
        self.refresh()
        if file and saved:
            self.mark_saved(file, self.revision)

    def _restore_view(self, view: dict[str, Any]) -> None:
        self.setup = Setup.restored(view["setup"])
        self.goal = Goal.restore(view["goal"])
        self._confidence, self.all_confidences = (
            view["confidence"] and str(view["confidence"]),
            bool(view["all_confidences"]),
        )
        for run, number in list(zip(self.runs, view["numbers"], strict=True)):
            run.number, run.overlaid = int(number), number in view["overlaid"]
        self.current = next((run for run in self.runs if run.number == view["current"]), self.current)
        if view["threshold"] is not None and math.isfinite(view["threshold"]):
            self.hand_set = float(view["threshold"])
        for label, names in dict(view.get("class_names", {})).items():
            self._class_names[label] = {typed: str(name) for typed, name in dict(names).items()}
        for label, goal in dict(view.get("earlier_goals", {})).items():
            self._earlier_goals[label] = Goal.restore(goal)
