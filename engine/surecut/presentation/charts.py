"""Which lines a report draws, and over what ranges."""

import math

import numpy as np

from surecut.evaluation.curves import Curve
from surecut.presentation.document import INK, MUTED, SERIES, WARNING, Chart, Charts, Line
from surecut.presentation.wording import percent, target_percent

ALL_SHARES = (0, 0.25, 0.5, 0.75, 1)


def round_ticks(low: float, high: float) -> tuple[float, ...]:
    """About five round numbers that enclose the range."""
    if math.isclose(low, high, abs_tol=1e-300):
        low, high = low - max(abs(low), 1) / 10, high + max(abs(high), 1) / 10
    rough = (high - low) / 5.01
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return tuple(i * step for i in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1))


def _steps(values: np.ndarray) -> np.ndarray:
    """A threshold between two confidences keeps just the rows that the stricter one keeps."""
    return np.repeat(values, 2)[1:]


def _accuracy_frame(
    curves: list[Curve], x_ticks: tuple[float, ...], target: float | None, guessing: float
) -> tuple[list[Line], tuple[float, ...]]:
    """The target and guessing lines, and the ticks. Guessing is left off when it would flatten the curves."""
    lowest = min(0.98, target or 1, *(float(min(curve.accuracy.min(), curve.low[0])) for curve in curves))
    levels = [(f"Target {target_percent(target)}", target, WARNING)] if target else []
    if 1 - guessing <= 2.5 * (1 - lowest):
        levels.append((f"Guessing {percent(guessing, 0)}", guessing, MUTED))
        lowest = min(lowest, guessing)
    edges = np.array([x_ticks[0], x_ticks[-1]])
    lines = [Line(name, edges, np.full(2, level), colour, dashed=True) for name, level, colour in levels]
    return lines, round_ticks(max(0, lowest - (1 - lowest) / 20), 1)


def confidence_charts(
    curve: Curve, confidence_title: str, threshold: float | None, target: float | None, guessing: float
) -> Charts:
    span = [curve.confidence[0], curve.confidence[-1], *([] if threshold is None else [threshold])]
    x, x_ticks = np.repeat(curve.confidence, 2)[:-1], round_ticks(min(span), max(span))
    x[0] = min(span)  # a threshold below every confidence keeps all the answers
    x_title = f"Least confidence accepted ({confidence_title.lower()})"

    def marker(ticks: tuple[float, ...], name: str) -> list[Line]:
        if threshold is None:
            return []
        return [Line(name, np.full(2, threshold), np.array([ticks[0], ticks[-1]]), INK, dashed=True)]

    levels, y_ticks = _accuracy_frame([curve], x_ticks, target, guessing)
    accuracy = (Line("Accuracy", x, _steps(curve.accuracy), SERIES[0]), *levels, *marker(y_ticks, ""))
    named_once = marker(ALL_SHARES, f"Threshold {threshold or 0:.4g}")
    surviving = (Line("Rows decided", x, _steps(curve.surviving), SERIES[2]), *named_once)
    band = _steps(curve.low), _steps(curve.high)
    return Charts(
        (
            Chart("Accuracy against confidence", x_title, "Accuracy", accuracy, x_ticks, y_ticks, band=band),
            Chart(
                "Surviving percentage against confidence", x_title, "Share of all rows", surviving, x_ticks, ALL_SHARES
            ),
        )
    )


def trade_off_chart(curves: dict[str, Curve], target: float | None, guessing: float) -> Charts:
    lines = [
        Line(name, curve.surviving, curve.accuracy, colour)
        for (name, curve), colour in zip(curves.items(), SERIES, strict=False)
    ]
    levels, y_ticks = _accuracy_frame(list(curves.values()), ALL_SHARES, target, guessing)
    titles = "Accuracy against the share of rows decided", "Share of rows decided, surest first", "Accuracy"
    return Charts((Chart(*titles, (*lines, *levels), ALL_SHARES, y_ticks, x_is_share=True),))
