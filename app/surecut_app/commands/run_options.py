"""The options that make a RunSpec. Algorithms, their settings and the protocols come from their catalogs."""

import argparse
from collections.abc import Callable
from typing import Any

from surecut.classifiers.algorithm import scaling_parameter
from surecut.classifiers.catalog import ALGORITHMS, DEFAULT_ALGORITHM, find_algorithm
from surecut.evaluation.spec import NUMBERS, PROTOCOLS, RunSpec
from surecut.promise.goal import ByClass, Goal
from surecut.runtime.errors import SurecutError

IMPLIED_PROTOCOLS = {"test": "file", "folds": "kfold", "order_by": "ordered"}


def option(name: str) -> str:
    return "--" + name.replace("_", "-")


def _share(text: str) -> float:
    try:
        return float(f"{text[:-1]}e-2" if text.endswith("%") else text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not a share such as 0.95 or 95%") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def add_number(group: Any, name: str) -> None:
        number, whole = NUMBERS[name], NUMBERS[name].kind == "integer"
        default = "" if number.default is None else f" Default: {number.default}."
        kind, metavar = (str, "N") if whole else (_share, "SHARE")
        group.add_argument(option(name), type=kind, metavar=metavar, help=number.help + default)

    settings = "; ".join(
        f"{name}: {', '.join(p.name for p in a.parameters)}" for name, a in ALGORITHMS.items() if a.parameters
    )
    group = parser.add_argument_group("algorithm")
    group.add_argument("--algorithm", metavar="NAME", help=f"{', '.join(ALGORITHMS)}. Default: {DEFAULT_ALGORITHM}.")
    group.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help=f"A setting. {settings}.")
    group.add_argument("--scaling", choices=scaling_parameter().choices, help=scaling_parameter().help)
    group.add_argument("--confidence", metavar="NAME", help="Which of the algorithm's confidences ranks the rows.")

    group = parser.add_argument_group("testing")
    protocols = " ".join(f"{name}: {protocol.help}" for name, protocol in PROTOCOLS.items())
    group.add_argument("--protocol", choices=tuple(PROTOCOLS), help=f"{protocols} Default: auto.")
    for name in ("repeats", "test_share", "folds", "seed"):
        add_number(group, name)
    group.add_argument("--order-by", metavar="COL", help="Test on the latest rows by this date or number column.")
    group.add_argument("--test", metavar="FILE", help="Test on this labelled file.")

    group = parser.add_argument_group("the promise")
    group.add_argument("--target", type=_share, metavar="SHARE", help="The accuracy to promise, such as 0.95.")
    group.add_argument("--per-class", action="store_true", default=None, help="Promise it for each predicted class.")
    misses = "Decide at most this share of a class's rows as another class, such as fraud=0.05."
    group.add_argument("--max-miss", action="append", default=[], metavar="CLASS=SHARE", help=misses)
    costs = "The cost of deciding a row of this class wrongly. Classes that are not named cost 1."
    group.add_argument("--cost", action="append", default=[], metavar="CLASS=AMOUNT", help=costs)
    group.add_argument("--review-cost", type=float, metavar="AMOUNT", help="The cost of one review. Default: 1.")
    group.add_argument("--cost-unit", default="", metavar="UNIT", help="What the costs are in, such as minutes or €.")
    add_number(group, "calibration_share")
    group.add_argument("--threshold", type=float, metavar="X", help="Set the threshold by hand; nothing is promised.")


def _settings(args: argparse.Namespace, algorithm: str) -> dict[str, str]:
    settings = {}
    for text in args.set:
        name, equals, value = text.partition("=")
        if not equals:
            raise SurecutError(f"--set takes NAME=VALUE, such as k=9, and was given '{text}'.")
        settings[name.strip()] = value.strip()
    if args.scaling and any(parameter.name == "scaling" for parameter in find_algorithm(algorithm).parameters):
        settings["scaling"] = args.scaling
    return settings


def _protocol(args: argparse.Namespace) -> str:
    implied = [protocol for name, protocol in IMPLIED_PROTOCOLS.items() if getattr(args, name) is not None]
    protocol = args.protocol or next(iter(implied), RunSpec.protocol)
    allowed = PROTOCOLS[protocol].fields if protocol != "file" else ("test",)
    for name in ("test", *(name for other in PROTOCOLS.values() for name in other.fields)):
        if getattr(args, name) is not None and name not in allowed:
            raise SurecutError(f"{option(name)} does not go with the protocol {protocol}. {PROTOCOLS[protocol].help}")
    if protocol == "file" and args.test is None:
        raise SurecutError("--protocol file needs --test FILE.")
    return protocol


def _by_class(name: str, texts: list[str], read: Callable[[str], float], example: str) -> ByClass:
    """The last equals sign parts them, as a class may be called `<=50K`."""
    amounts: dict[str, float] = {}
    for text in texts:
        label, equals, amount = text.rpartition("=")
        try:
            amounts[label.strip()] = read(amount.strip() if equals else "")
        except (ValueError, argparse.ArgumentTypeError):
            raise SurecutError(f"{option(name)} takes a class and a number, such as {example}, not '{text}'.") from None
    return tuple(amounts.items())


def _goal(args: argparse.Namespace) -> Goal:
    if args.per_class and args.target is None:
        raise SurecutError("--per-class needs a --target.")
    return Goal(
        target=args.target,
        per_class=bool(args.per_class),
        max_miss=_by_class("max_miss", args.max_miss, _share, "fraud=0.05"),
        costs=_by_class("cost", args.cost, float, "fraud=20"),
        review_cost=args.review_cost,
        cost_unit=args.cost_unit,
    )


def run_spec(args: argparse.Namespace, default_algorithm: str = DEFAULT_ALGORITHM) -> RunSpec:
    goal = _goal(args)
    if args.calibration_share is not None and not goal:
        raise SurecutError("--calibration-share needs a --target, or another goal.")
    algorithm = args.algorithm or default_algorithm
    given = {name: getattr(args, name) for name in (*NUMBERS, "order_by")}
    given = {name: value for name, value in given.items() if value is not None}
    spec = RunSpec(algorithm, _settings(args, algorithm), _protocol(args), goal=goal, **given)
    spec.confidence(args.confidence)
    return spec
