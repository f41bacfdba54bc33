"""Which lines a chart of curves draws, and over what ranges, in the window and in reports."""

import math
from collections.abc import Sequence

import numpy as np

from surecut.evaluation.curves import Curve
from surecut.presentation.document import INK, MUTED, SERIES, WARNING, LineChart, LineCharts, Series
from surecut.presentation.wording import percent, target_percent

ACCURACY_TITLE = "Accuracy of the rows decided"
SURVIVING_TITLE = "Share of rows decided (surviving)"
TRADE_OFF_TITLE = "Accuracy against the share of rows decided"

ALL_SHARES = (0, 0.25, 0.5, 0.75, 1)
STEADY_ROWS = 100
THIN_TAIL = 0.02  # points with less surviving than this swing wildly, and do not set the scale
# A chart reaches this many times the depth that its leading curve needs, and no more, or that curve would be flat.
DEPTH_FOR_RIVALS, DEPTH_FOR_GUESSING = 1.5, 2.5


def steady_points(curve: Curve) -> int:
    """How many of the points have enough rows behind them to be more than noise."""
    return max(1, int(np.count_nonzero(curve.surviving >= min(THIN_TAIL, STEADY_ROWS / curve.distinct))))


def _lowest(curve: Curve) -> float:
    return float(curve.accuracy[curve.surviving >= min(THIN_TAIL, curve.surviving[0])].min())


def accuracy_floor(curves: Sequence[Curve], target: float | None, guessing: float | None) -> float:
    """Where the accuracy axis starts. The first curve leads: it and the target always fit."""
    needed = min(_lowest(curves[0]), curves[0].low[0], 0.99) if curves else 0.5
    depth = 1 - min(needed, target or 1)
    lows = [1 - depth, *(max(_lowest(curve), 1 - DEPTH_FOR_RIVALS * depth) for curve in curves[1:])]
    if guessing is not None and 1 - guessing <= DEPTH_FOR_GUESSING * depth:
        lows.append(guessing)
    return max(0, 1 - 1.06 * (1 - min(lows)))


def legend_name(name: str, curve: Curve, floor: float) -> str:
    return f"{name}, far below" if curve.accuracy[: steady_points(curve)].max() < floor else name


def target_label(target: float) -> str:
    return f"Target {target_percent(target)}"


def guessing_label(guessing: float) -> str:
    return f"Guessing {percent(guessing, 0)}"


def staircase(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A threshold just above one confidence keeps the rows of the next."""
    return np.repeat(x, 2)[:-1], np.repeat(y, 2)[1:]


def round_ticks(low: float, high: float) -> tuple[float, ...]:
    """About five round numbers that enclose the range."""
    if math.isclose(low, high, abs_tol=1e-300):
        low, high = low - max(abs(low), 1) / 10, high + max(abs(high), 1) / 10
    rough = (high - low) / 5.01
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return tuple(i * step for i in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1))


def _levels(x_ticks: tuple[float, ...], floor: float, target: float | None, guessing: float) -> list[Series]:
    levels = [(target_label(target), target, WARNING)] if target else []
    if guessing >= floor:
        levels.append((guessing_label(guessing), guessing, MUTED))
    edges = np.array([x_ticks[0], x_ticks[-1]])
    return [Series(name, edges, np.full(2, level), colour, dashed=True) for name, level, colour in levels]


def confidence_charts(
    curve: Curve, confidence_title: str, threshold: float | None, target: float | None, guessing: float
) -> LineCharts:
    span = [curve.confidence[0], curve.confidence[-1], *([] if threshold is None else [threshold])]
    x_ticks, y_ticks = round_ticks(min(span), max(span)), round_ticks(accuracy_floor([curve], target, guessing), 1)
    x_title = f"Least confidence accepted ({confidence_title.lower()})"

    def steps(values: np.ndarray, points: int) -> tuple[np.ndarray, np.ndarray]:
        x, y = staircase(curve.confidence[:points], values[:points])
        x[0] = min(span)  # a threshold below every confidence keeps all the answers
        return x, y

    def marker(ticks: tuple[float, ...], name: str) -> list[Series]:
        if threshold is None:
            return []
        return [Series(name, np.full(2, threshold), np.array([ticks[0], ticks[-1]]), INK, dashed=True)]

    steady = steady_points(curve)
    levels = _levels(x_ticks, y_ticks[0], target, guessing)
    accuracy = (Series("Accuracy", *steps(curve.accuracy, steady), SERIES[0]), *levels, *marker(y_ticks, ""))
    named_once = marker(ALL_SHARES, f"Threshold {threshold or 0:.4g}")
    surviving = (Series("Rows decided", *steps(curve.surviving, len(curve)), SERIES[2]), *named_once)
    band = steps(curve.low, steady)[1], steps(curve.high, steady)[1]
    return LineCharts(
        (
            LineChart(ACCURACY_TITLE, x_title, "Accuracy", accuracy, x_ticks, y_ticks, band=band),
            LineChart(SURVIVING_TITLE, x_title, "Share of all rows", surviving, x_ticks, ALL_SHARES),
        )
    )


def trade_off_chart(curves: dict[str, Curve], target: float | None, guessing: float) -> LineCharts:
    y_ticks = round_ticks(accuracy_floor(list(curves.values()), target, guessing), 1)
    series = []
    for (name, curve), colour in zip(curves.items(), SERIES, strict=False):
        steady = slice(steady_points(curve))
        series.append(
            Series(legend_name(name, curve, y_ticks[0]), curve.surviving[steady], curve.accuracy[steady], colour)
        )
    series += _levels(ALL_SHARES, y_ticks[0], target, guessing)
    titles = TRADE_OFF_TITLE, "Share of rows decided, surest first", "Accuracy"
    return LineCharts((LineChart(*titles, tuple(series), ALL_SHARES, y_ticks, x_is_share=True),))
