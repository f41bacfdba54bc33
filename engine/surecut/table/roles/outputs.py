"""The columns that Surecut adds to a file that it scores. They are a model's opinions, so none is a fact to learn."""

from collections.abc import Sequence

from surecut.table.content import ColumnContent
from surecut.table.types import Category

ADDED_COLUMNS = ("prediction", "confidence", "decision", "reason", "likeliest")
NEIGHBOURS_COLUMN, TOP_REASONS_COLUMN = "neighbours", "top_reasons"
GIVEN_WAY = " (input)"  # follows the name of an input column that clashes with one of those
_DECISIONS = {"auto", "review", "person"}


def own_outputs(contents: Sequence[ColumnContent]) -> list[ColumnContent]:
    """Known by a `decision` of our words. A file may have been scored again, or lost some of the columns."""
    by_name, found, ending = {content.name: content for content in contents}, [], ""
    names = (*ADDED_COLUMNS, NEIGHBOURS_COLUMN, TOP_REASONS_COLUMN)
    while added := [by_name[name + ending] for name in names if name + ending in by_name]:
        decision = by_name.get("decision" + ending)
        if decision and len(added) > 1 and decision.type is Category and set(_values(decision)) <= _DECISIONS:
            found += added
        ending += GIVEN_WAY
    return found


def answers_beside(outputs: Sequence[ColumnContent], contents: Sequence[ColumnContent]) -> ColumnContent | None:
    """In a scored file, the last column that holds the predicted classes: a person's answers, or the old label."""
    classes = {value for output in outputs if output.name == "prediction" for value in _values(output)}
    if not classes:
        return None
    for content in reversed(contents):
        if 2 <= content.distinct <= 2 * len(classes) + 2 and len(classes & set(_values(content))) > len(classes) / 2:
            return content
    return None


def _values(content: ColumnContent) -> list[str]:
    return [name.lower() for name in content.categories.names.to_pylist()]
