"""What the user asks for. Light to import: no NumPy."""

from dataclasses import dataclass
from typing import Any

from surecut.runtime.errors import SurecutError


@dataclass(frozen=True)
class Goal:
    """It checks itself, and is false while it asks for nothing."""

    target: float | None = None  # the least accuracy of the decided rows
    per_class: bool = False  # whether each predicted class must meet the target by itself

    def __post_init__(self) -> None:
        if self.target is not None and not 0 < self.target < 1:
            hint = "No number of rows can prove 100%." if self.target in (1, 100) else "For 95%, give 0.95."
            raise SurecutError(f"The target must lie between 0 and 1, and {self.target:g} does not. {hint}")
        if self.per_class and self.target is None:
            raise SurecutError("A promise for each class needs a target.")

    def __bool__(self) -> bool:
        return self.target is not None

    def command_words(self) -> list[str]:
        """The options of `surecut evaluate` that ask for it."""
        words = [] if self.target is None else ["--target", str(self.target)]
        return [*words, "--per-class"] if self.per_class else words

    def state(self) -> dict[str, Any]:
        return {"target": self.target, "per_class": self.per_class}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Goal":
        return cls(state["target"], bool(state["per_class"]))


NO_GOAL = Goal()
