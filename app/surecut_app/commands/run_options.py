"""The options that make a RunSpec. Algorithms, their settings and the protocols come from their catalogs."""

import argparse
from typing import Any

from surecut.api.options import as_flag
from surecut.classifiers.algorithm import scaling_parameter
from surecut.classifiers.catalog import ALGORITHMS, DEFAULT_ALGORITHM
from surecut.evaluation.spec import NUMBERS, PROTOCOLS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def add_number(group: Any, name: str) -> None:
        number, whole = NUMBERS[name], NUMBERS[name].kind == "integer"
        default = "" if number.default is None else f" Default: {number.default}."
        group.add_argument(as_flag(name), metavar="N" if whole else "SHARE", help=number.help + default)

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
    group.add_argument("--target", metavar="SHARE", help="The accuracy to promise, such as 0.95.")
    group.add_argument("--per-class", action="store_true", default=None, help="Promise it for each predicted class.")
    misses = "Decide at most this share of a class's rows as another class, such as fraud=0.05."
    group.add_argument("--max-miss", action="append", default=[], metavar="CLASS=SHARE", help=misses)
    costs = "The cost of deciding a row of this class wrongly. Classes that are not named cost 1."
    group.add_argument("--cost", action="append", default=[], metavar="CLASS=AMOUNT", help=costs)
    group.add_argument("--review-cost", type=float, metavar="AMOUNT", help="The cost of one review. Default: 1.")
    group.add_argument("--cost-unit", default="", metavar="UNIT", help="What the costs are in, such as minutes or €.")
    add_number(group, "calibration_share")
    group.add_argument("--threshold", type=float, metavar="X", help="Set the threshold by hand; nothing is promised.")
