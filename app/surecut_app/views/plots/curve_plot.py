"""One plot of a picture's curves, with its band, levels, threshold and hover read-out."""

import html
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFont, QPen, QPolygonF
from PySide6.QtWidgets import QApplication, QGraphicsItem, QGraphicsPolygonItem

from surecut.presentation import charts
from surecut_app.state.pictures import Cut, Picture, Trace
from surecut_app.theme import faded
from surecut_app.views.plots.marks import Annotation, Dot, Inks

FEW_STEPS = 80  # a curve with fewer points is drawn as the staircase that it is
SIDEWAYS = 4  # a hover reads the curve above or below the pointer, rather than beside it


@dataclass(frozen=True)
class Axes:
    title: str
    x: str  # the fields of a Trace and of a Cut
    y: str


ACCURACY = Axes(charts.ACCURACY_TITLE, "confidence", "accuracy")
SURVIVING = Axes(charts.SURVIVING_TITLE, "confidence", "surviving")
TRADE_OFF = Axes(charts.TRADE_OFF_TITLE, "surviving", "accuracy")


class _Axis(pg.AxisItem):
    percent = True

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.percent:
            return [f"{round(100 * value, 6) + 0:g}%" if -1e-9 < value < 1 + 1e-9 else "" for value in values]
        return [f"{round(value, 12) + 0:g}" for value in values]


class CurvePlot(pg.PlotItem):
    def __init__(self, axes: Axes, inks: Inks, dragged: Callable[[Axes, float], object] | None) -> None:
        """Without `dragged` it is for export: nothing is cached as pixels."""
        super().__init__(enableMenu=False, axisItems={side: _Axis(side) for side in ("left", "bottom")})
        self.shows = axes
        self.zoomed = False
        colours = inks.colours
        self._inks, self._colours, self._live = inks, colours, dragged is not None
        self._picture = Picture()
        self._curves: list[Any] = []
        self._x_title = ""
        self.hideButtons()
        self.vb.disableAutoRange()
        self.vb.sigRangeChangedManually.connect(self._note_zoom)
        self._dress_axes()
        self._band = self._add(QGraphicsPolygonItem(), -5)
        self._band.setPen(QPen(Qt.PenStyle.NoPen))
        self._target = self._level(colours.warning, Qt.PenStyle.DashLine)
        self._baseline = self._level(colours.muted, Qt.PenStyle.DotLine)
        self._review = self._add(QGraphicsPolygonItem(), -8)
        self._review.setPen(QPen(Qt.PenStyle.NoPen))
        self._review.setBrush(faded(colours.muted, 0.09))
        self.line = pg.InfiniteLine(
            movable=True, pen=self._inks.pen(colours.text, 1.5), hoverPen=self._inks.pen(colours.accent, 3)
        )
        self.line.addMarker("<|>", 0.045, 9)
        self.line.setCursor(Qt.CursorShape.SizeHorCursor)
        self._add(self.line, 10)
        sides = ("review", "decided") if axes.y == "surviving" else ()
        self._sides = [self._add(Annotation(words, colours.muted), 9) for words in sides]
        if dragged:
            self.line.sigDragged.connect(lambda line: dragged(axes, line.value()))
        self._dot = self._add(Dot(colours.text, colours.base), 11)
        self._hover_dot = self._add(Dot(colours.base, colours.text), 12)
        self.hover_text = self._add(pg.TextItem(color=colours.text, fill=colours.base, border=colours.border), 20)
        self.vb.sigRangeChanged.connect(lambda *_: self._show_levels() if self.zoomed else None)
        self.show_cut(None)
        self.hover(None)

    def _dress_axes(self) -> None:
        small = QFont(QApplication.font())
        small.setPointSizeF(small.pointSizeF() * 0.92)
        self.setTitle(self.shows.title, color=self._colours.text, size=f"{QApplication.font().pointSizeF():g}pt")
        self.showGrid(x=False, y=True, alpha=0.45)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.percent = side == "left" or self.shows.x != "confidence"
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickFont=small, maxTickLevel=0, tickLength=4, hideOverlappingLabels=False)
            axis.setTickDensity(1.5 if side == "left" else 1.2)
            axis.setPen(self._inks.pen(self._colours.border))
            axis.setTextPen(self._colours.muted)
            axis.setZValue(-1000)
        self.getAxis("left").setWidth(round(small.pointSizeF() * 5.6))

    def _add(self, item: Any, depth: float) -> Any:
        item.setZValue(depth)
        self.vb.addItem(item, ignoreBounds=True)
        return item

    def _level(self, colour: str, style: Qt.PenStyle) -> Any:
        line = self._add(pg.InfiniteLine(angle=0, pen=self._inks.pen(colour, 1, style)), -2)
        line.words = self._add(Annotation("", colour), 8)
        return line

    def _note_zoom(self) -> None:
        self.zoomed = True

    def _points(self, trace: Trace, y: np.ndarray, part: slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        x = getattr(trace, self.shows.x)[part]
        return charts.staircase(x, y[part]) if self.shows.x == "confidence" and len(y) < FEW_STEPS else (x, y[part])

    def _strokes(self, picture: Picture) -> Iterator[tuple[tuple[np.ndarray, np.ndarray], QPen]]:
        """Accuracy swings wildly where few rows survive, so that part of a curve is faint, or left off an overlay."""
        for position, trace in enumerate(picture.traces):
            y, pen = getattr(trace, self.shows.y), self._inks.of_trace(trace, leading=not position)
            steady = charts.steady_points(trace.curve) if self.shows.y == "accuracy" else len(y)
            yield self._points(trace, y, slice(steady)), pen
            if trace is picture.main and steady < len(y):
                yield (
                    self._points(trace, y, slice(steady - 1, None)),
                    self._inks.pen(faded(self._colours.of(trace.colour), 0.4)),
                )

    def show_picture(self, picture: Picture) -> None:
        self._picture, strokes = picture, list(self._strokes(picture))
        while len(self._curves) > len(strokes):
            self.vb.removeItem(self._curves.pop())
        while len(self._curves) < len(strokes):
            self._curves.append(self._add(pg.PlotCurveItem(antialias=True), -len(self._curves) / 100))
            if self._live:
                self._curves[-1].setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        for curve, (points, pen) in zip(self._curves, strokes, strict=True):
            curve.setData(*points, pen=pen)
        self._show_band()
        title = picture.confidence_title if self.shows.x == "confidence" else charts.SURVIVING_TITLE
        if title != self._x_title:
            self._x_title = title
            self.getAxis("bottom").setLabel(html.escape(title), color=self._colours.muted)
            self.getAxis("bottom").resizeEvent()  # centres the new words
        if not self.zoomed:
            self.reset_zoom()
        self._show_levels()

    def _show_band(self) -> None:
        outline = QPolygonF()
        main = self._picture.main
        if main and self.shows.y == "accuracy":
            steady = slice(charts.steady_points(main.curve))
            (x, low), (_, high) = (self._points(main, y, steady) for y in main.curve.band)
            outline = pg.functions.arrayToQPolygonF(np.append(x, x[::-1]), np.append(low, high[::-1]))
            self._band.setBrush(faded(self._colours.of(main.colour), 0.15))
        self._band.setPolygon(outline)

    def _show_levels(self) -> None:
        floor, ceiling = self.vb.viewRange()[1]
        for line, worded, value in (
            (self._target, charts.target_label, self._picture.target),
            (self._baseline, charts.guessing_label, self._picture.baseline),
        ):
            for item in (line, line.words):
                item.setVisible(value is not None and self.shows.y == "accuracy")
            if value is not None and self.shows.y == "accuracy":
                below = bool(value < floor) and line is self._baseline and not self.zoomed
                line.setValue(floor + (ceiling - floor) / 200 if below else value)
                line.words.setText(f"{worded(value)}, far below" if below else worded(value))
                near_target = abs(value - (self._picture.target or -1)) < (ceiling - floor) / 4
                self._place_words(line, first_right=line is self._baseline and near_target)

    def _place_words(self, line: Any, first_right: bool) -> None:
        """At the end and the side of a level where the curves are least in the way."""
        (left, right), (floor, ceiling) = self.vb.viewRange()
        height, ends = (ceiling - floor) / 9, np.linspace([left, right], [right, left], 40)[:12].T

        def crowding(place: tuple[bool, int]) -> float:
            middle = line.value() + place[1] * height / 2
            if not floor < middle + place[1] * height / 3 < ceiling:
                return np.inf
            order, span = slice(None, None, 1 if self.shows.x == "confidence" else -1), ends[int(place[0])]
            crossings = 0.5 if self.line.isVisible() and span.min() < self.line.value() < span.max() else 0.0
            for trace in self._picture.traces:
                y = np.interp(span, getattr(trace, self.shows.x)[order], trace.accuracy[order])
                crossings += bool(y.min() < middle + height * 0.7 and y.max() > middle - height * 0.7)
            return crossings

        at_right, side = min(product((first_right, not first_right), (1, -1)), key=crowding)
        line.words.place(right if at_right else left, line.value(), leftwards=at_right, above=side > 0)

    def reset_zoom(self) -> None:
        self.zoomed = False
        x_range = self._picture.confidence_range() if self.shows.x == "confidence" else (0, 1)
        y_range = (self._picture.accuracy_floor, 1) if self.shows.y == "accuracy" else (0, 1)
        self.vb.setRange(xRange=x_range, yRange=y_range, padding=0.035)
        self.line.setBounds(x_range)
        self._show_levels()

    def show_cut(self, cut: Cut | None) -> None:
        if cut and math.isnan(getattr(cut, self.shows.x)):
            cut = None
        for item in (self.line, self._dot, self._review, *self._sides):
            item.setVisible(cut is not None)
        if cut is None:
            return
        x, y = getattr(cut, self.shows.x), getattr(cut, self.shows.y)
        if not self.line.moving:
            self.line.setValue(x)
        self._show_levels()
        self._dot.setVisible(math.isfinite(cut.accuracy))
        self._dot.setPos(x, y if math.isfinite(y) else 0)
        x = self.line.value()
        if self._sides:
            (left, right), (floor, ceiling) = self.vb.viewRange()
            pixels, height = self.vb.width() / (right - left), floor + (ceiling - floor) * (0.1 if y > 0.4 else 0.85)
            for words, room in zip(self._sides, (x - left, right - x), strict=True):
                words.setVisible(bool(room * pixels > words.boundingRect().width() + 8))
                words.place(x, height, leftwards=words is self._sides[0])
        low, high = self.line.bounds()
        if low is not None:
            edge = 2 * low - high if self.shows.x == "confidence" else 2 * high - low  # the side that goes to review
            self._review.setPolygon(QPolygonF([QPointF(edge, -1), QPointF(x, -1), QPointF(x, 2), QPointF(edge, 2)]))

    def hover(self, scene_point: QPointF | None) -> None:
        """Read out the point of any curve that is nearest the pointer."""
        nearest: tuple[float, Trace, int] | None = None
        if scene_point is not None and self.vb.sceneBoundingRect().contains(scene_point) and not self.line.moving:
            point, (x_pixel, y_pixel) = self.vb.mapSceneToView(scene_point), self.vb.viewPixelSize()
            for trace in self._picture.traces:
                x, y = getattr(trace, self.shows.x), getattr(trace, self.shows.y)
                gaps = np.hypot(SIDEWAYS * (x - point.x()) / x_pixel, (y - point.y()) / y_pixel)
                if nearest is None or gaps.min() < nearest[0]:
                    nearest = gaps.min(), trace, int(gaps.argmin())
        self.hover_text.setVisible(nearest is not None)
        self._hover_dot.setVisible(nearest is not None)
        if nearest:
            _, trace, at = nearest
            self._hover_dot.setPos(getattr(trace, self.shows.x)[at], getattr(trace, self.shows.y)[at])
            self.hover_text.setText(trace.read_out(at))
            (left, right), (bottom, top) = self.vb.viewRange()
            on_top = getattr(trace, self.shows.y)[at] < (bottom + top) / 2
            self.hover_text.setAnchor((0.5, -0.05 if on_top else 1.05))
            self.hover_text.setPos((left + right) / 2, top if on_top else bottom)
