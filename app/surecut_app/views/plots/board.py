"""Linked plots side by side, and the same plots in light colours for a file or the clipboard."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QEvent, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QImage, QKeyEvent, QMouseEvent, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator

from surecut.presentation.charts import legend_name
from surecut_app.state.pictures import Cut, Picture
from surecut_app.theme import LIGHT, Colours
from surecut_app.views.plots.curve_plot import Axes, CurvePlot
from surecut_app.views.plots.legend import Legend
from surecut_app.views.plots.marks import Inks

EXPORT_SIZE = QSize(1000, 420)
EXPORT_SHARPNESS = 2
STEP_KEYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_PageDown: -10, Qt.Key.Key_PageUp: 10}


class PlotBoard(pg.GraphicsLayoutWidget):
    dragged = Signal(str, float)  # "confidence" or "surviving", and its new value
    stepped = Signal(int)  # by the keyboard; up is stricter

    def __init__(self, shows: Sequence[Axes], colours: Colours, export_sharpness: float | None = None) -> None:
        super().__init__()
        self.shows, self._export_sharpness = shows, export_sharpness
        self.picture = Picture()
        self.cut: Cut | None = None
        self.plots: list[CurvePlot] = []
        self.setAccessibleName(" and ".join(axes.title for axes in shows))
        self.setAccessibleDescription("The left and right arrow keys move the threshold.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAcceptDrops(False)
        self.setMinimumHeight(170)
        self.ci.setContentsMargins(2, 0, 12, 0)
        self.ci.layout.setHorizontalSpacing(14)
        self.ci.layout.setVerticalSpacing(2)
        self.scene().sigMouseMoved.connect(self._hover)
        self.set_colours(colours)

    def set_colours(self, colours: Colours) -> None:
        self.clear()
        self.setBackground(colours.base)
        self._inks = Inks(colours, self._export_sharpness or self.devicePixelRatioF())
        self.plots = [
            CurvePlot(axes, self._inks, None if self._export_sharpness else self._drag) for axes in self.shows
        ]
        for plot in self.plots:
            self.addItem(plot)
            plot.line.sigPositionChangeFinished.connect(lambda _: self.show_cut(self.cut))
            plot.vb.sigRangeChangedManually.connect(lambda _, leader=plot: self._follow_zoom(leader))
        self.legend = Legend(colours.text)
        self.addItem(self.legend, row=1, col=0, colspan=len(self.plots))
        self.show_picture(self.picture)

    def show_picture(self, picture: Picture) -> None:
        self.picture = picture
        for plot in self.plots:
            plot.show_picture(picture)
        pens = [self._inks.of_trace(trace, leading=not position) for position, trace in enumerate(picture.traces)]
        names = [legend_name(trace.name, trace.curve, picture.accuracy_floor) for trace in picture.traces]
        self.legend.show_entries(list(zip(names, pens, strict=True)))
        self.show_cut(self.cut)

    def show_cut(self, cut: Cut | None) -> None:
        self.cut = cut
        for plot in self.plots:
            plot.show_cut(cut)

    def reset_zoom(self) -> None:
        for plot in self.plots:
            plot.reset_zoom()

    def _follow_zoom(self, leader: CurvePlot) -> None:
        for plot in self.plots:
            if plot is not leader:
                plot.zoomed = True
                plot.vb.setXRange(*leader.vb.viewRange()[0], padding=0)
        self.show_cut(self.cut)

    def _drag(self, axes: Axes, value: float) -> None:
        self.dragged.emit(axes.x, value)

    def _hover(self, point: QPointF | None) -> None:
        for plot in self.plots:
            plot.hover(point)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange and not self._export_sharpness:
            self.set_colours(self._inks.colours)
        return super().event(event)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._hover(None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset_zoom()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if steps := STEP_KEYS.get(Qt.Key(event.key())):
            self.stepped.emit(steps if self.shows[0].x == "confidence" else -steps)
        else:
            event.ignore()

    def image(self) -> QImage:
        image = QImage(EXPORT_SIZE * EXPORT_SHARPNESS, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(EXPORT_SHARPNESS)
        self._paint_light_copy(image)
        return image

    def copy(self) -> None:
        QGuiApplication.clipboard().setImage(self.image())

    def drawing(self) -> bytes:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the version that can clip
        drawing.setOutputDevice(buffer)
        drawing.setSize(EXPORT_SIZE)
        drawing.setViewBox(QRect(0, 0, EXPORT_SIZE.width(), EXPORT_SIZE.height()))
        drawing.setResolution(self.logicalDpiX())
        drawing.setTitle(self.accessibleName())
        self._paint_light_copy(drawing)
        return bytes(buffer.data().data())

    def _paint_light_copy(self, device: QPaintDevice) -> None:
        copy = PlotBoard(self.shows, LIGHT, device.devicePixelRatioF())
        copy.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        copy.resize(EXPORT_SIZE)
        copy.show()
        copy.show_picture(self.picture)
        copy.show_cut(self.cut)
        for mine, theirs in zip(self.plots, copy.plots, strict=True):
            if mine.zoomed:
                theirs.vb.setRange(mine.vb.viewRect(), padding=0)
        copy.grab()  # pyqtgraph settles its layout only when it paints
        area = QRectF(0, 0, EXPORT_SIZE.width(), EXPORT_SIZE.height())
        with QPainter(device) as painter:
            painter.fillRect(area, QColor(LIGHT.base))
            copy.scene().render(painter, area, area)
        copy.hide()
        copy.deleteLater()
