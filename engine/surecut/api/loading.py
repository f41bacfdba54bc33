"""Opening a saved model."""

from pathlib import Path

from surecut.api.model import Model
from surecut.classifiers.svm.libsvm import is_libsvm_model
from surecut.runtime.jobs import Job
from surecut.storage.container import blaming, read_container


def load_model(path: str | Path, job: Job | None = None) -> Model:
    """Raises SurecutError for a file that is damaged, oversized or from a newer release. No code in it is ever run."""
    if is_libsvm_model(path):
        from surecut.model.libsvm_import import import_libsvm

        return Model(import_libsvm(Path(path)), origin=Path(path).absolute())
    state = read_container(path, "model", job or Job())
    with blaming(path, "model"):
        return Model.restore(state, Path(path).absolute())
