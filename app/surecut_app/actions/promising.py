"""Keeps every run's promise in step with the target. Nothing is refitted."""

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
        workspace = self._workspace
        if self._task and not self._task.finished:
            return
        wanted = [(run, workspace.goal_for(run), workspace.confidence_of(run)) for run in workspace.runs]
        missing = [(run, goal, name) for run, goal, name in wanted if goal and not run.known_promise(goal, name)]
        shown = [each for each in missing if each[0] is workspace.current]

        def work(job: Job) -> None:
            for run, goal, confidence in shown or missing:
                job.check()
                run.promise(goal, confidence)

        if missing:
            self._task = self._tasks.start(work, done=lambda _: workspace.refresh(edited=False))
