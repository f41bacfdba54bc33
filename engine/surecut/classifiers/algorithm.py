"""How an algorithm describes itself. Forms, command-line options and contract tests all follow from this."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from surecut.runtime.errors import SurecutError

if TYPE_CHECKING:
    from surecut.classifiers.base import Classifier, Settings


@dataclass(frozen=True)
class Parameter:
    """A "class" parameter names one of the table's classes, or is empty. `choices` are words that any kind accepts."""

    name: str
    title: str
    help: str
    kind: Literal["choice", "integer", "number", "class"]
    default: Any
    choices: tuple[str, ...] = ()
    least: float = -math.inf
    most: float = math.inf

    def parse(self, value: Any) -> Any:
        """The value, typed or as text, in its proper type."""
        if self.kind == "class" or value in self.choices:
            return str(value)
        allowed = list(self.choices)
        if self.kind != "choice":
            whole = self.kind == "integer"
            try:
                number = float(value)
            except (TypeError, ValueError, OverflowError):
                number = math.nan
            if math.isfinite(number) and self.least <= number <= self.most and (number.is_integer() or not whole):
                return int(number) if whole else number
            allowed.append(f"a {'whole ' if whole else ''}number from {self.least:,.12g} to {self.most:,.12g}")
        raise SurecutError(f"The setting {self.name} cannot be '{value}'. Use {' or '.join(allowed)}.")


@dataclass(frozen=True)
class Confidence:
    name: str
    title: str
    help: str


def scaling_parameter(default: str = "standard") -> Parameter:
    help_text = "How columns are put on a common scale before distances are measured. Learned from training rows only."
    choices = ("none", "standard", "robust", "rank", "mean", "digits")
    return Parameter("scaling", "Scaling", help_text, "choice", default, choices)


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    summary: str
    implementation: str  # "module:Class", imported on first use so that the window opens without Numba
    parameters: tuple[Parameter, ...]
    confidences: tuple[Confidence, ...]  # the first is the default
    default_repeats: Callable[[int], int]  # random splits, for a number of rows
    takes_sparse: bool = False
    reads_words: bool = False  # if not, a text column is only a category of the texts that recur
    # What an answer from pooled folds is worth as evidence, by simulation; 0 if folds cannot calibrate a refit.
    pooled_worth: float = 1.0
    lists_neighbours: bool = False  # then a first run has that search compiled ahead
    # The classes that it predicts among under some settings, and the new position of each of the table's classes.
    relabel: Callable[["Settings", tuple[str, ...]], tuple[tuple[str, ...], list[int]]] | None = None

    def settings(self, chosen: Mapping[str, Any] | None = None) -> "Settings":
        """The chosen values, checked, and defaults for the rest."""
        chosen = chosen or {}
        names = [parameter.name for parameter in self.parameters]
        for name in chosen:
            if name not in names:
                known = f"Its settings are {', '.join(names)}." if names else "It has none."
                raise SurecutError(f"The algorithm {self.name} has no setting '{name}'. {known}")
        return {p.name: p.parse(chosen.get(p.name, p.default)) for p in self.parameters}

    def create(self, chosen: Mapping[str, Any] | None = None, seed: int = 0) -> "Classifier":
        module, _, name = self.implementation.partition(":")
        return getattr(import_module(module), name)(self.settings(chosen), seed)
