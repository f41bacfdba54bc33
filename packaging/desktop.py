"""How the app presents itself to a desktop, on any system."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from surecut_resources import FOLDER

APP_ID = "org.surecut.Surecut"
FILE_TYPES = {".surecut": "Surecut project", ".surecut-model": "Surecut model"}
ICON = FOLDER / "icons" / "surecut.svg"


def write_icon(path: Path, pixels: int) -> Path:
    """In the format that the suffix names: .png, .ico or .icns."""
    image = QImage(pixels, pixels, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not image.save(str(path)):
        raise OSError(f"Could not write {path}.")
    return path
