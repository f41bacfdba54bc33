"""Keeps every run's promise in step with the goal. Nothing is refitted."""

from collections.abc import Callable

from surecut.runtime.jobs import Job
from surecut_app.actions.context import ActionContext
from surecut_app.tasks import Task


class Promising:
    def __init__(self, context: ActionContext) -> None:
        self._workspace, self._tasks = context.workspace, context.tasks
        self._task: Task | None = None
        self._workspace.runs_changed.connect(self._catch_up)

    def _catch_up(self) -> None:
        """One task at a time, so that spinning the target does not start a thread for each step."""
        if (not self._task or self._task.finished) and (work := self._most_wanted()):
            self._task = self._tasks.start(work, done=lambda _: self._workspace.refresh(edited=False))

    def _most_wanted(self) -> Callable[[Job], None] | None:
        """The shown run's promise, then the nearest goal if that was refused, and then the other runs' promises."""
        workspace = self._workspace
        wanted = [(run, workspace.goal_for(run), workspace.confidence_of(run)) for run in workspace.runs]
        missing = [(run, goal, name) for run, goal, name in wanted if goal and not run.known_promise(goal, name)]
        shown = [each for each in missing if each[0] is workspace.current]

        def work(job: Job) -> None:
            for run, goal, confidence in shown or missing:
                job.check()
                run.promise(goal, confidence)

        if not shown and (outcome := workspace.outcome):
            run, promise = outcome.run, outcome.certified
            if promise and promise.refusal and (promise.policy.goal, outcome.confidence) not in run.nearest:
                return lambda job: run.find_nearest(promise, job)
        return work if missing else None
