"""A review's answers as a table to train on, after the rows that the old model learned from."""

from dataclasses import replace

import numpy as np

from surecut.io.cells import Cells, TextCells, joined, texts_of
from surecut.io.names import key
from surecut.review.ledger import NO_LABEL, How
from surecut.review.session import Session
from surecut.review.sources import with_label_column
from surecut.runtime.errors import SurecutError
from surecut.table.content import ColumnContent
from surecut.table.table import Table


def answered_table(session: Session, past: Table | None, past_may_check: bool) -> Table:
    """The reviewed file's rows come last. Those that a model or a person picked are marked as only to train on."""
    ledger, source, table = session.ledger, session.source, session.table
    is_own_table = source.scored is None or (past is not None and is_same_file(past, table))
    picked = (ledger.labels != NO_LABEL) & ((source.labels == NO_LABEL) | (not is_own_table))
    if source.scored is None:
        order = session.course.at_random[source.labels[session.course.at_random] == NO_LABEL]
        picked[order[: np.argmin(np.append(ledger.how[order] == How.SINGLY, False))]] = False
    labels, classes = ledger.labels, session.classes
    if past is not None and not is_own_table:
        codes, names = past.labels()
        classes = tuple(dict.fromkeys([*classes, *names]))
        labels = np.append(np.array([*map(classes.index, names), NO_LABEL])[codes], labels)
        table, picked = _joined(past, table), np.append(np.zeros(past.row_count, bool), picked)
    elif past is not None:
        table = past
    elif source.scored:
        table = _as_the_model_reads(session)
    picked |= source.scored is not None and not past_may_check
    return replace(with_label_column(table, source.label, labels, classes), only_trains=picked)


def is_same_file(one: Table, other: Table) -> bool:
    return one.grid is other.grid or (one.sha256 is not None and one.sha256 == other.sha256)


def _as_the_model_reads(session: Session) -> Table:
    assert session.source.scored
    pipeline, table = session.source.scored.pipeline, session.table
    if table.grid.sparse:
        return table
    types = {table.column(field.name).name: field.type for field in pipeline.schema.fields}
    roles = {name: "feature" if name in types else "ignored" for name in table.contents}
    if pipeline.group_column in roles:
        roles[pipeline.group_column] = "group"
    if table.id_column and roles[table.id_column] == "ignored":
        roles[table.id_column] = "id"
    return replace(table, chosen_roles=roles, chosen_types=types, declared_roles={})


def _joined(past: Table, new: Table) -> Table:
    """With the columns of the past, read as they were."""
    if past.grid.sparse or new.grid.sparse:
        raise SurecutError("Sparse files cannot be joined. Learn from the answers alone.")
    before, now = past.grid.options, new.grid.options
    if {before.decimal, now.decimal} == {".", ","} or {before.day_first, now.day_first} == {True, False}:
        raise SurecutError(f"{past.name} and {new.name} write numbers or dates differently, so they cannot be joined.")
    own: dict[str, Cells] = {key(name): cells for name, cells in zip(new.grid.names, new.grid.cells, strict=True)}
    own |= dict(zip(new.grid.names, new.grid.cells, strict=True))
    blank = TextCells(texts_of([""]), np.zeros(new.row_count, np.uint8))
    cells = tuple(
        joined([earlier, own.get(name, own.get(key(name), blank))])
        for name, earlier in zip(past.grid.names, past.grid.cells, strict=True)
    )
    day_first = now.day_first if before.day_first is None else before.day_first
    options = replace(before, decimal=before.decimal or now.decimal, day_first=day_first)
    lines = np.arange(1, past.row_count + new.row_count + 1)
    grid = replace(past.grid, name=f"{past.name} with {new.name}", cells=cells, lines=lines, options=options, notes=())
    contents = {name: ColumnContent(name, each, options) for name, each in zip(grid.names, cells, strict=True)}
    roles, types = ({column.name: getattr(column, what) for column in past.columns} for what in ("role", "type"))
    return Table(grid, contents, past.path, chosen_roles=roles, chosen_types=types, is_grouped=past.is_grouped)
