"""The one complete file: every row as typed, its class, and who gave it."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from surecut.io.writers.outputs import check_output_name, open_output
from surecut.model.column_names import names_beside
from surecut.review.session import DECISIONS, Session
from surecut.runtime.atomic import refuse_to_overwrite
from surecut.runtime.batches import batch_rows, batches
from surecut.runtime.jobs import Job


def added_columns(session: Session) -> dict[str, Any]:
    """Arrow arrays, by name."""
    outcome = session.outcome()
    classes, decisions = (pa.array(names, pa.large_string()) for names in (session.classes, DECISIONS))
    return {
        "prediction": classes.take(pa.array(outcome.labels, mask=outcome.labels < 0)),
        "decision": decisions.take(outcome.decisions),
    }


def write_finished(session: Session, path: str | Path, job: Job | None = None) -> None:
    path, job, grid = Path(path), job or Job(), session.table.grid
    check_output_name(path)
    refuse_to_overwrite(path, *session.inputs)
    added = added_columns(session)
    with open_output(path, [*names_beside(grid.written_names, list(added)), *added], job) as write:
        for part in batches(len(grid), batch_rows(len(grid.written_names)), job, f"Writing {path.name}"):
            write(grid.take(np.arange(len(grid))[part]), [column[part] for column in added.values()])
