"""Charts as SVG, within the small subset that Qt draws too, so that the page and the PDF show the same picture."""

from collections.abc import Iterator
from html import escape

import numpy as np

from surecut.presentation.document import INK, MUTED, RULE, LineChart, LineCharts, Series
from surecut.presentation.wording import target_percent

FONTS = ("Segoe UI", "Helvetica Neue", "Noto Sans", "Liberation Sans", "Arial", "DejaVu Sans")
PAGE_WIDTH = 780
LEFT, RIGHT, TOP, PLOT_HEIGHT, AXIS_HEIGHT = 58, 20, 30, 175, 56
LETTER_WIDTH, LEGEND_ROW = 6.6, 17  # enough for the widest of the fonts


def _text(x: float, y: float, text: str, anchor: str = "middle", style: str = f'fill="{MUTED}"') -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {style}>{escape(text)}</text>'


def _points(x: np.ndarray, y: np.ndarray) -> str:
    return " ".join(dict.fromkeys(f"{across:.1f},{down:.1f}" for across, down in zip(x, y, strict=True)))


def _stroke(line: Series, points: str) -> str:
    style = 'stroke-width="1.2" stroke-dasharray="5,3"' if line.dashed else 'stroke-width="2"'
    if " " not in points:
        x, y = points.split(",")
        return f'<circle cx="{x}" cy="{y}" r="3" fill="{line.colour}"/>'
    return f'<polyline points="{points}" fill="none" stroke="{line.colour}" stroke-linejoin="round" {style}/>'


def _stretches_above(y: np.ndarray, floor: float) -> Iterator[slice]:
    """Qt's SVG cannot clip. Each stretch takes one more point at either end, which is drawn on the floor."""
    edges = np.flatnonzero(np.diff(y >= floor, prepend=False, append=False))
    return (slice(max(start - 1, 0), stop + 1) for start, stop in edges.reshape(-1, 2))


def _legend(chart: LineChart, width: float) -> Iterator[tuple[Series, float, float]]:
    x, y = 0.0, TOP + PLOT_HEIGHT + AXIS_HEIGHT
    for line in (line for line in chart.series if line.name):
        room = 30 + LETTER_WIDTH * len(line.name)
        if x and x + room > width:
            x, y = 0, y + LEGEND_ROW
        yield line, x, y
        x += room


def _draw(chart: LineChart, width: float) -> Iterator[str]:
    right, bottom = width - RIGHT, TOP + PLOT_HEIGHT

    def across(values: np.ndarray | tuple[float, ...]) -> np.ndarray:
        return np.interp(np.asarray(values), (chart.x_ticks[0], chart.x_ticks[-1]), (LEFT, right))

    def down(values: np.ndarray | tuple[float, ...]) -> np.ndarray:
        return np.interp(np.asarray(values), (chart.y_ticks[0], chart.y_ticks[-1]), (bottom, TOP))

    yield _text(0, 14, chart.title, "start", f'fill="{INK}" font-size="13" font-weight="bold"')
    for tick, y in zip(chart.y_ticks, down(chart.y_ticks), strict=True):
        yield f'<path d="M{LEFT} {y:.1f}H{right}" stroke="{RULE}" stroke-width="0.7"/>'
        yield _text(LEFT - 6, y + 4, target_percent(tick), "end")
    for tick, x in zip(chart.x_ticks, across(chart.x_ticks), strict=True):
        yield f'<path d="M{x:.1f} {bottom}v4" stroke="{MUTED}" stroke-width="0.7"/>'
        yield _text(x, bottom + 17, target_percent(tick) if chart.x_is_share else f"{tick:,.10g}")
    yield _text((LEFT + right) / 2, bottom + 34, chart.x_title)
    yield f'<g transform="translate(10 {(TOP + bottom) / 2}) rotate(-90)">{_text(0, 0, chart.y_title)}</g>'
    if chart.band:
        xs, (low, high) = across(chart.series[0].x), chart.band
        outline = f"{_points(xs, down(low))} {_points(xs[::-1], down(high)[::-1])}"
        yield f'<polygon points="{outline}" fill="{chart.series[0].colour}" fill-opacity="0.16"/>'
    for line in reversed(chart.series):
        for part in _stretches_above(line.y, chart.y_ticks[0]):
            yield _stroke(line, _points(across(line.x[part]), down(line.y[part])))
    for line, x, y in _legend(chart, width):
        yield _stroke(line, f"{x:.1f},{y - 4} {x + 18:.1f},{y - 4}")
        yield _text(x + 23, y, line.name, "start")


def charts_svg(charts: LineCharts, font: str = "inherit") -> str:
    width = PAGE_WIDTH / len(charts.items)
    height = 6 + max(y for chart in charts.items for _, _, y in _legend(chart, width))
    drawn = "".join(
        f'<g transform="translate({i * width} 0)">{"".join(_draw(chart, width))}</g>'
        for i, chart in enumerate(charts.items)
    )
    label = escape("; ".join(chart.title for chart in charts.items))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {PAGE_WIDTH} {height}" font-size="11" role="img" '
        f'font-family="{font}" aria-label="{label}">{drawn}</svg>'
    )
