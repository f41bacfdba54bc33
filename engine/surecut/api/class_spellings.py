"""Classes that a user names, matched as the label column's own cells are: `Yes`, `yes` and `yes ` are one class."""

from collections.abc import Sequence
from dataclasses import replace

from surecut.evaluation.spec import RunSpec
from surecut.io.cells import TextCells, texts_of
from surecut.promise.goal import ByClass
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import quoted
from surecut.table.spellings import Vocabulary
from surecut.table.table import Table


def class_named(typed: str, classes: Sequence[str], table: Table) -> str:
    """What was typed, if no class is spelt like it."""
    (place,) = Vocabulary(classes).codes(TextCells.of(texts_of([typed])), table.options.keep)
    return classes[place] if place >= 0 else typed


def classes_of(table: Table, spec: RunSpec) -> tuple[str, ...]:
    """Those that the run predicts among."""
    classes = table.labels()[1]
    return spec.entry.relabel(spec.settings, classes)[0] if spec.entry.relabel else classes


def with_classes_of(table: Table, spec: RunSpec) -> RunSpec:
    """The spec, with every class that it names spelt as the table spells it."""
    named = [p.name for p in spec.entry.parameters if p.kind == "class" and spec.settings[p.name]]
    matched = {name: class_named(spec.settings[name], table.labels()[1], table) for name in named}
    spec = replace(spec, settings=spec.settings | matched)
    classes = classes_of(table, spec)

    def respelt(amounts: ByClass) -> ByClass:
        by_class: dict[str, float] = {}
        for typed, amount in amounts:
            if by_class.setdefault(name := class_named(typed, classes, table), amount) != amount:
                raise SurecutError(f"The goal gives the class {quoted(name)} two different amounts.")
        return tuple(by_class.items())

    goal = replace(spec.goal, max_miss=respelt(spec.goal.max_miss), costs=respelt(spec.goal.costs))
    return replace(spec, goal=goal)
