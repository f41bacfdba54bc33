"""What the next run will do, as it stands in the form."""

from dataclasses import dataclass, field, replace
from typing import Any

from surecut.classifiers.algorithm import Parameter
from surecut.classifiers.catalog import ALGORITHMS, DEFAULT_ALGORITHM
from surecut.evaluation.defaults import settled
from surecut.evaluation.spec import NUMBERS, PROTOCOLS, RunSpec
from surecut.promise.goal import Goal
from surecut.runtime.errors import SurecutError
from surecut.table.table import Table

AUTOMATIC = "automatic"
ROW_ORDER = "(row order)"
LISTED_COLUMNS = 5000  # a sparse table may have a million


def classes_of(table: Table) -> tuple[str, ...]:
    """None while the table has no usable label."""
    try:
        return table.labels()[1]
    except SurecutError:
        return ()


@dataclass
class Setup:
    """Values are as typed. They are checked when a run is made of them."""

    algorithm: str = DEFAULT_ALGORITHM
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)  # for each algorithm
    protocol: str = RunSpec.protocol
    numbers: dict[str, Any] = field(default_factory=dict)  # the protocols' fields

    @classmethod
    def restored(cls, saved: Any) -> "Setup":
        """Only what is valid comes back from a project."""
        setup = cls()
        try:
            stored = cls(**saved)
            setup.algorithm, setup.protocol = ALGORITHMS[stored.algorithm].name, PROTOCOLS[stored.protocol].name
            setup.settings = {name: ALGORITHMS[name].settings(values) for name, values in stored.settings.items()}
            setup.numbers = {
                name: value if name not in NUMBERS or value == AUTOMATIC else NUMBERS[name].parse(value)
                for name, value in stored.numbers.items()
            }
        except (TypeError, KeyError, AttributeError, SurecutError):
            pass
        return setup

    def spec(self, goal: Goal, algorithm: str | None = None) -> RunSpec:
        algorithm = algorithm or self.algorithm
        numbers = {name: self.numbers[name] for name in self._fields() if name in self.numbers}
        numbers = {name: value for name, value in numbers.items() if value not in (AUTOMATIC, ROW_ORDER)}
        settings = self.settings.get(algorithm, {})
        return RunSpec(algorithm, settings, self.protocol, goal=goal, **numbers)

    def specs_for_all(self, table: Table, goal: Goal) -> list[RunSpec]:
        """On the same splits: unless a number is set, as many as the slowest algorithm would make."""
        entries = [entry for entry in ALGORITHMS.values() if entry.takes_sparse or not table.grid.sparse]
        return [settled(self.spec(goal, entry.name), table, entries) for entry in entries]

    def protocol_parameters(self, table: Table) -> list[Parameter]:
        orders = (ROW_ORDER, *(c.name for c in table.columns[-LISTED_COLUMNS:] if c.type_class.is_ordered))
        special = {
            **{
                name: replace(NUMBERS[name], default=AUTOMATIC, choices=(AUTOMATIC,))
                for name in ("repeats", "calibration_share")
            },
            "order_by": Parameter("order_by", "Order by", "The column that tells time.", "choice", ROW_ORDER, orders),
        }
        return [(NUMBERS | special)[name] for name in self._fields()]

    def forget_classes(self) -> None:
        """They belong to one label column."""
        for name, values in self.settings.items():
            for parameter in ALGORITHMS[name].parameters:
                if parameter.kind == "class":
                    values.pop(parameter.name, None)

    def _fields(self) -> tuple[str, ...]:
        return *PROTOCOLS[self.protocol].fields, "calibration_share", "seed"
