"""What the user asks for. Light to import: no NumPy."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import listed, quoted

ByClass = tuple[tuple[str, float], ...]
USUAL_COST = 1.0  # of a review, and of a wrong answer on a class that is given no cost
MOST_COST = 1e15


@dataclass(frozen=True)
class Goal:
    """It checks itself, and is false while it asks for nothing. Amounts by class may be given as dicts."""

    target: float | None = None  # the least accuracy of the decided rows
    per_class: bool = False  # whether each predicted class must meet the target by itself
    max_miss: ByClass = ()  # the most of a class's rows that may be decided as another
    costs: ByClass = ()  # of deciding a row of a class wrongly
    review_cost: float | None = None
    cost_unit: str = ""  # only for show, such as "minutes" or "€"

    def __post_init__(self) -> None:
        for name in ("max_miss", "costs"):
            amounts = {str(label): float(amount) for label, amount in dict(getattr(self, name)).items()}
            object.__setattr__(self, name, tuple(sorted(amounts.items())))
        if self.target is not None and not 0 < self.target < 1:
            hint = "No number of rows can prove 100%." if self.target in (1, 100) else "For 95%, give 0.95."
            raise SurecutError(f"The target must lie between 0 and 1, and {self.target:g} does not. {hint}")
        if self.per_class and self.target is None:
            raise SurecutError("A promise for each class needs a target.")
        for label, share in self.max_miss:
            if not 0 < share < 1:
                hint = "No number of rows can prove that none is missed." if share == 0 else "For 5%, give 0.05."
                raise SurecutError(f"The miss limit of {quoted(label)} must lie between 0 and 1. {hint}")
        for cost in (*dict(self.costs).values(), self.review_cost or 0):
            if math.isnan(cost) or not 0 <= cost <= MOST_COST:
                raise SurecutError(f"A cost must be a number from 0 to {MOST_COST:g}, and {cost:g} is not.")

    def __bool__(self) -> bool:
        return self.has_conditions or self.has_costs

    @property
    def has_conditions(self) -> bool:
        """Costs alone choose a policy, and guarantee nothing."""
        return self.target is not None or bool(self.max_miss)

    @property
    def has_costs(self) -> bool:
        return bool(self.costs) or self.review_cost is not None

    @property
    def cost_of_review(self) -> float:
        return USUAL_COST if self.review_cost is None else self.review_cost

    def costs_of_errors(self, classes: Sequence[str]) -> list[float]:
        costs = dict(self.costs)
        return [costs.get(label, USUAL_COST) for label in classes]

    def check_classes(self, classes: Sequence[str]) -> None:
        for label, _ in (*self.max_miss, *self.costs):
            if label not in classes:
                known = listed([quoted(name) for name in classes], 30)
                raise SurecutError(f"The goal names the class {quoted(label)}, and the classes are {known}.")

    def renamed(self, name_of: Callable[[str], str]) -> "Goal":
        max_miss, costs = (
            tuple((name_of(label), amount) for label, amount in each) for each in (self.max_miss, self.costs)
        )
        return replace(self, max_miss=max_miss, costs=costs)

    def command_words(self) -> list[str]:
        """The options of `surecut evaluate` that ask for it."""
        words = [] if self.target is None else ["--target", str(self.target)]
        if self.per_class:
            words.append("--per-class")
        words += [f"--max-miss={label}={share}" for label, share in self.max_miss]
        words += [f"--cost={label}={cost:.15g}" for label, cost in self.costs]
        if self.review_cost is not None:
            words += ["--review-cost", f"{self.review_cost:.15g}"]
        return [*words, "--cost-unit", self.cost_unit] if self.cost_unit and self.has_costs else words

    def state(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "per_class": self.per_class,
            "max_miss": dict(self.max_miss),
            "costs": dict(self.costs),
            "review_cost": self.review_cost,
            "cost_unit": self.cost_unit,
        }

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Goal":
        review_cost = None if state["review_cost"] is None else float(state["review_cost"])
        limits = state["target"], bool(state["per_class"]), state["max_miss"]
        return cls(*limits, state["costs"], review_cost, str(state["cost_unit"]))


NO_GOAL = Goal()
