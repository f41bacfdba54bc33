"""Light and dark."""

from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QLabel

from surecut_app.theme import DARK, LIGHT
from tests.app.driving import start_endless_run


def contrast(one, other):
    def luminance(colour):
        channels = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF()[:3]]
        return 0.05 + sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), channels, strict=True))

    return max(luminance(one), luminance(other)) / min(luminance(one), luminance(other))


def test_every_text_colour_is_readable_on_every_ground():
    for c in (LIGHT, DARK):
        grounds = c.window, c.base, c.stripe, c.tint, c.warning_tint
        assert min(contrast(ink, ground) for ink in (c.text, c.muted, c.accent, c.warning) for ground in grounds) >= 4.5
        assert contrast(c.text, c.selection) >= 4.5 and contrast(c.on_accent, c.accent) >= 4.5


def test_going_dark_during_a_run_keeps_text_readable_and_exports_light(user, tmp_path):
    start_endless_run(user)
    user.window.choose_theme("dark")
    user.choose("finish")
    assert user.bench.curves.board.grab().toImage().pixelColor(1, 1) == QColor(DARK.base) and user.curve_pixels() > 300
    for label in user.window.findChildren(QLabel):
        if label.isVisible():
            assert contrast(label.palette().color(label.foregroundRole()), DARK.base) >= 4.5, label.text()
    user.choose("plots", tmp_path / "plots.png")
    assert QImage(str(tmp_path / "plots.png")).pixelColor(1, 1) == QColor("white")
