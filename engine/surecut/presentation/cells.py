"""How a typed cell reads. A cell's class says what its number measures, so nothing is ever parsed back from text."""

from decimal import ROUND_FLOOR, Context

from surecut.presentation.wording import percent, percent_decimals, target_percent
from surecut.runtime.figures import Cell, Fine, Share


class RoundShare(Share):
    """Shown with just the digits that it has, as a target is."""


class Plain(float):
    """Shown with just the digits that it has and no separators, as one would type it."""


def rounded_share(share: float) -> RoundShare:
    """To a whole percentage, unless that would pass for none or all."""
    return RoundShare(round(100 * share, percent_decimals(share, 0)) / 100)


def rounded_threshold(threshold: float, digits: int = 6) -> Plain:
    """Down, so that whoever types it keeps the rows that lie right at the threshold."""
    return Plain(Context(digits, ROUND_FLOOR).create_decimal(repr(float(threshold))))


def is_number(cell: Cell) -> bool:
    return isinstance(cell, int | float)


def cell_text(cell: Cell) -> str:
    match cell:
        case str():
            return cell
        case RoundShare():
            return target_percent(cell)
        case None | Share():
            return percent(cell)
        case Fine():
            return f"{cell:.4f}"
        case Plain():
            return repr(float(cell)).removesuffix(".0")
    return f"{cell:,.0f}" if cell % 1 == 0 or abs(cell) >= 1000 else f"{cell:.4g}"
