"""What other goals would decide, and what a policy costs beside doing without one."""

from surecut.presentation.cells import RoundShare
from surecut.presentation.document import SERIES, FigureTable
from surecut.presentation.promise_words import COSTED_ROWS, MANY_LOOKS, SURENESS, costed
from surecut.presentation.shown import ShownRun
from surecut.promise.costs import Costs
from surecut.promise.goal import Goal
from surecut.promise.options import Option, varies_miss_limits
from surecut.promise.promise import Promise
from surecut.runtime.figures import Cell, Share, share
from surecut.runtime.phrases import quoted

NO_PROMISE = "no promise"
_MEANINGS = {
    "Decided": "The share of rows that is decided automatically.",
    "Right": "Of the rows that are decided.",
    "Most missed": "The largest share of one class's rows that is decided as another. With limits, of their classes.",
}


def cost_heading(goal: Goal) -> str:
    return f"Cost of {COSTED_ROWS:,} rows" + (f" ({goal.cost_unit})" if goal.cost_unit else "")


def cost_of(outcome: Option | Promise | None) -> float | None:
    return costed(outcome.costs.policy.mean, outcome.costs) if outcome and outcome.costs else None


def option_name(goal: Goal) -> Cell:
    """The part of it that differs from the other options."""
    if not varies_miss_limits(goal):
        return RoundShare(goal.target) if goal.target else "none"
    limits = {limit for _, limit in goal.max_miss}
    return RoundShare(limits.pop()) if len(limits) == 1 else "as set"


def options_table(shown: ShownRun) -> FigureTable:
    options = [option.renamed(shown.name) for option in shown.typed_options]
    varied = "Miss limit" if options and varies_miss_limits(options[0].goal) else "Target"
    columns: dict[str, list[Cell]] = {
        varied: [option_name(option.goal) for option in options],
        "Decided": [Share(option.decided) if option.promised else NO_PROMISE for option in options],
        "Right": [share(option.accuracy) for option in options],
    }
    if options and options[0].goal.has_costs:
        columns[cost_heading(options[0].goal)] = [cost_of(option) for option in options]
    columns["Most missed"] = [Share(option.missed) if option.promised else None for option in options]
    columns["Of class"] = [option.most_missed or "" for option in options]
    strips = tuple(((option.decided, SERIES[0]),) for option in options)
    title = f"What each {varied.lower()} would decide"
    return FigureTable.of_columns(title, columns, note=MANY_LOOKS, meanings=_MEANINGS, strips=strips)


def costs_table(costs: Costs, goal: Goal) -> FigureTable:
    savings = costs.saved_on_reviewing, costs.saved_on_constant
    totals = costs.policy.mean, costs.reviewing, costs.constant
    columns: dict[str, list[Cell]] = {
        "Way of working": ["This policy", "Review every row", f"Always answer {quoted(costs.constant_class, 30)}"],
        cost_heading(goal): [costed(total, costs) for total in totals],
        "This policy saves": [None, *(costed(saving.mean, costs) for saving in savings)],
        f"{SURENESS} interval: from": [None, *(costed(saving.low, costs) for saving in savings)],
        "to": [None, *(costed(saving.high, costs) for saving in savings)],
    }
    strips = tuple(((total / (max(totals) or 1), SERIES[0]),) for total in totals)
    return FigureTable.of_columns("", columns, strips=strips)
