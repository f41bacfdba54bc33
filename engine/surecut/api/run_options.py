"""From options to a RunSpec. Light to import: no NumPy."""

import math
from typing import Any

from surecut.api.options import Options, share_of
from surecut.classifiers.algorithm import scaling_parameter
from surecut.classifiers.catalog import DEFAULT_ALGORITHM, find_algorithm
from surecut.evaluation.spec import NUMBERS, PROTOCOLS, RunSpec
from surecut.promise.goal import Goal
from surecut.runtime.errors import SurecutError

IMPLIED_PROTOCOLS = {"test": "file", "folds": "kfold", "order_by": "ordered"}
GOAL_OPTIONS = ("target", "per_class", "max_miss")  # those that a promise or an audit guarantees
RUN_OPTIONS = (
    *("algorithm", "set", "scaling", "confidence", "protocol", "order_by", "test", *NUMBERS),
    *(*GOAL_OPTIONS, "cost", "review_cost", "cost_unit", "threshold"),
)


def run_spec(options: Options, default_algorithm: str = DEFAULT_ALGORITHM) -> RunSpec:
    """Its classes are still as typed. It also checks the options that are used only after the run."""
    goal, spelled = goal_of(options), options.spelled
    if options["calibration_share"] is not None and not goal:
        raise SurecutError(f"{spelled('calibration_share')} needs a {spelled('target')}, or another goal.")
    algorithm = options.word("algorithm") or default_algorithm
    numbers = {name: options[name] if each.kind == "integer" else options.share(name) for name, each in NUMBERS.items()}
    given: dict[str, Any] = {name: value for name, value in numbers.items() if value is not None}
    settings, order_by = _settings(options, algorithm), options.word("order_by")
    spec = RunSpec(algorithm, settings, _protocol(options), order_by=order_by, goal=goal, **given)
    spec.confidence(options.word("confidence"))
    if (threshold := options.number("threshold")) is not None and not math.isfinite(threshold):
        raise SurecutError(f"The threshold cannot be {threshold}.")
    return spec


def _settings(options: Options, algorithm: str) -> dict[str, str]:
    settings = options.pairs("set", str, "NAME=VALUE, such as k=9", last_equals=False)
    scaling = options.choice("scaling", scaling_parameter().choices)
    if scaling and any(parameter.name == "scaling" for parameter in find_algorithm(algorithm).parameters):
        settings["scaling"] = scaling
    return settings


def _protocol(options: Options) -> str:
    implied = [protocol for name, protocol in IMPLIED_PROTOCOLS.items() if options[name] is not None]
    protocol, spelled = options.choice("protocol", PROTOCOLS) or next(iter(implied), RunSpec.protocol), options.spelled
    allowed = PROTOCOLS[protocol].fields if protocol != "file" else ("test",)
    for name in ("test", *(name for other in PROTOCOLS.values() for name in other.fields)):
        if options[name] is not None and name not in allowed:
            raise SurecutError(f"{spelled(name)} does not go with the protocol {protocol}. {PROTOCOLS[protocol].help}")
    if protocol == "file" and options["test"] is None:
        raise SurecutError(f"{spelled('protocol')} file needs {spelled('test')} FILE.")
    return protocol


def goal_of(options: Options) -> Goal:
    if options.switch("per_class") and options["target"] is None:
        raise SurecutError(f"{options.spelled('per_class')} needs a {options.spelled('target')}.")
    return Goal(
        target=options.share("target"),
        per_class=options.switch("per_class"),
        max_miss=tuple(options.pairs("max_miss", share_of, "a class and a number, such as fraud=0.05").items()),
        costs=tuple(options.pairs("cost", float, "a class and a number, such as fraud=20").items()),
        review_cost=options.number("review_cost"),
        cost_unit=options.word("cost_unit") or "",
    )
