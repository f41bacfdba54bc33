"""Opening a saved model."""

from pathlib import Path

from surecut.jobs import Job
from surecut.model.container import blaming, read_container
from surecut.model.model import Model


def load_model(path: str | Path, job: Job | None = None) -> Model:
    """Raises SurecutError for a file that is damaged, oversized or from a newer release. No code in it is ever run."""
    state = read_container(path, "model", job or Job())
    with blaming(path, "model"):
        return Model.restore(state, Path(path).absolute())
