"""While the user picks a file, load what a run needs. At the first launch, that compiles the engine."""

from collections.abc import Callable
from importlib import import_module

from surecut.classifiers.catalog import ALGORITHMS, DEFAULT_ALGORITHM
from surecut.evaluation.run import run_to_end
from surecut.evaluation.spec import RunSpec
from surecut.kernels.jit import COMPILING
from surecut.runtime.jobs import Job
from surecut.table.reading import read_table
from surecut.table.samples import SAMPLES
from surecut_app.tasks import Task, Tasks


def _warm_up(job: Job) -> None:
    sample = next(sample for sample in SAMPLES if sample.name == "spambase")  # large enough to need the tree
    run_to_end(read_table(sample.path, None, job), RunSpec("knn", repeats=1), job, final_model=False)
    job.check()
    import_module(ALGORITHMS[DEFAULT_ALGORITHM].implementation.partition(":")[0])


class Warming:
    """It gives way to a run, though a kernel that is being compiled cannot be stopped."""

    def __init__(self, tasks: Tasks, remark: Callable[[str], object]) -> None:
        self._tasks, self._remark = tasks, remark
        self._task: Task | None = None
        self._wanted = False
        tasks.changed.connect(self._watch)

    def start(self) -> None:
        self._wanted = True
        self._watch()

    def give_way(self) -> None:
        self._wanted = False
        if self._task:
            self._task.abandon()

    def _watch(self) -> None:
        if self._wanted and self._tasks.idle:
            self._wanted = False
            self._task = self._tasks.start(_warm_up, failed=lambda _: None)  # a real run will report any fault
        elif self._task and self._task.finished:
            self._task = None
            self._remark("")
        elif self._task and self._task.status == COMPILING:
            self._remark(COMPILING)
