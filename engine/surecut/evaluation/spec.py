"""What a run is asked to do. Light to import: no NumPy."""

from dataclasses import dataclass, field
from typing import Any

from surecut.classifiers.algorithm import Algorithm, Parameter
from surecut.classifiers.catalog import DEFAULT_ALGORITHM, find_algorithm
from surecut.promise.goal import NO_GOAL, Goal
from surecut.runtime.errors import SurecutError


@dataclass(frozen=True)
class Protocol:
    """A way to choose test rows. All but a test file keep the rows of a group on one side."""

    name: str
    title: str
    help: str
    fields: tuple[str, ...]  # those of RunSpec that it reads


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol(
            "auto",
            "Automatic",
            "On later rows if the table says when each happened. Otherwise every row in folds, or at random if there "
            "are many or there is no goal.",
            ("repeats", "test_share"),
        ),
        Protocol(
            "random",
            "Random splits",
            "Test on a random share of the rows, many times over, and pool the answers.",
            ("repeats", "test_share"),
        ),
        Protocol(
            "kfold",
            "Stratified k-fold",
            "Test every row once, in folds that each have the table's mix of classes.",
            ("folds", "repeats"),
        ),
        Protocol(
            "ordered",
            "By time or row order",
            "Learn from the earlier rows and test on the latest.",
            ("order_by", "test_share"),
        ),
        Protocol("file", "Separate test file", "Learn from this table and test on another.", ()),
    )
}

LOCKED_SHARE = 0.25  # where rows must be locked away and no share is given

NUMBERS = {
    number.name: number
    for number in (
        Parameter(
            "repeats",
            "Repeats",
            "How many times the rows are split afresh. Unless set, it suits the algorithm and the table's size.",
            "integer",
            None,
            (),
            1,
            100_000,
        ),
        Parameter("test_share", "Test share", "The share of rows that a split tests.", "number", 0.15, (), 0.001, 0.9),
        Parameter("folds", "Folds", "How many parts the rows are cut into.", "integer", 10, (), 2, 100_000),
        Parameter("seed", "Seed", "The same seed gives the same splits and results.", "integer", 0, (), 0, 2**31 - 1),
        Parameter(
            "calibration_share",
            "Calibration share",
            "Lock this share of the rows away to check the promise. Unless set, small tables use every row.",
            "number",
            None,
            (),
            0.01,
            0.9,
        ),
    )
}


@dataclass(frozen=True)
class RunSpec:
    """Checks itself, and fills in the settings that were not given."""

    algorithm: str = DEFAULT_ALGORITHM
    settings: dict[str, Any] = field(default_factory=dict)
    protocol: str = "auto"
    repeats: int | None = NUMBERS["repeats"].default
    test_share: float = NUMBERS["test_share"].default
    folds: int = NUMBERS["folds"].default
    order_by: str | None = None  # a date or number column; None is the order of the rows
    seed: int = NUMBERS["seed"].default
    goal: Goal = NO_GOAL  # a run calibrates only when it has one
    calibration_share: float | None = NUMBERS["calibration_share"].default

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", self.entry.settings(self.settings))
        if self.protocol not in PROTOCOLS:
            raise SurecutError(f"There is no protocol '{self.protocol}'. Choose from {', '.join(PROTOCOLS)}.")
        for name, number in NUMBERS.items():
            if getattr(self, name) is not number.default:
                object.__setattr__(self, name, number.parse(getattr(self, name)))

    @property
    def entry(self) -> Algorithm:
        return find_algorithm(self.algorithm)

    @property
    def pools(self) -> bool:
        """Once it is settled: whether the splits' pooled answers calibrate, in place of locked-away rows."""
        return bool(self.goal) and self.calibration_share is None

    def confidence(self, name: str | None = None) -> str:
        """This confidence, if the algorithm has it; its first by default."""
        known = [confidence.name for confidence in self.entry.confidences]
        if name and name not in known:
            raise SurecutError(f"The algorithm {self.algorithm} has no confidence '{name}'. It has {', '.join(known)}.")
        return name or known[0]

    def changed_settings(self) -> dict[str, Any]:
        return {p.name: self.settings[p.name] for p in self.entry.parameters if self.settings[p.name] != p.default}

    def settings_label(self) -> str:
        """Such as "k=15, scaling=rank"; empty when every setting has its default."""
        return ", ".join(f"{name}={value}" for name, value in self.changed_settings().items())

    def command_words(self) -> list[str]:
        """The options of `surecut evaluate` that give this spec. The files and column roles are the table's."""
        words = ["--algorithm", self.algorithm]
        for name, value in self.changed_settings().items():
            words += ["--set", f"{name}={value}"]
        names = ["protocol", *PROTOCOLS[self.protocol].fields]
        if self.goal:
            names.append("calibration_share")
        for name in names:
            if (value := getattr(self, name)) != getattr(RunSpec, name):
                words += ["--" + name.replace("_", "-"), str(value)]
        return [*words, *self.goal.command_words(), "--seed", str(self.seed)]
