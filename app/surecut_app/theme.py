"""Light and dark colours. The series are Okabe and Ito's, which colour-blind readers can tell apart."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

THEMES = ("system", "light", "dark")


@dataclass(frozen=True)
class Colours:
    window: str
    base: str
    stripe: str
    button: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    tint: str  # a quiet background in the accent's hue
    selection: str
    warning: str
    warning_tint: str
    series: tuple[str, ...]

    def of(self, position: int) -> str:
        return self.series[position % len(self.series)]


LIGHT = Colours(
    window="#f3f4f6",
    base="#ffffff",
    stripe="#f7f8fa",
    button="#fdfdfe",
    border="#d3d7de",
    text="#1b2029",
    muted="#59626f",
    faint="#a3aab5",
    accent="#0068a5",
    on_accent="#ffffff",
    tint="#e4f0f8",
    selection="#cbe3f4",
    warning="#a64600",
    warning_tint="#fdf1e0",
    series=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#59626f", "#8a7d00"),
)
DARK = Colours(
    window="#1c1f25",
    base="#252932",
    stripe="#2a2f39",
    button="#343a46",
    border="#414856",
    text="#e9ecf1",
    muted="#a6afbd",
    faint="#667080",
    accent="#56b4e9",
    on_accent="#0d1b26",
    tint="#1f3647",
    selection="#2b4f6b",
    warning="#f5b24b",
    warning_tint="#3d3120",
    series=("#56b4e9", "#f0853a", "#2fc79b", "#e39ac4", "#e6b422", "#3d8fd1", "#c3cad4", "#f0e442"),
)

_STYLE = """
QFrame#card {{ background: {base}; border: 1px solid {border}; border-radius: 8px; }}
QFrame#banner {{ background: {tint}; border-radius: 8px; }}
QFrame#banner[warning="true"], QFrame#notice {{ background: {warning_tint}; border-radius: 8px; }}
QFrame#dropZone {{ background: {base}; border: 2px dashed {border}; border-radius: 14px; }}
QFrame#dropZone[hovering="true"] {{ background: {tint}; border-color: {accent}; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="warning"] {{ color: {warning}; }}
QPushButton#primary {{
    background: {accent}; color: {on_accent}; border: 2px solid {accent}; border-radius: 5px;
    padding: 5px 16px; font-weight: bold;
}}
QPushButton#primary:focus, QPushButton#primary:hover {{ border-color: {text}; }}
QPushButton#primary:disabled {{ background: {border}; border-color: {border}; color: {muted}; }}
QPushButton#link {{
    color: {accent}; border: 1px solid transparent; border-radius: 4px; padding: 3px 4px; text-align: left;
}}
QPushButton#link:hover {{ background: {tint}; }}
QPushButton#link:focus {{ border-color: {accent}; }}
QPushButton#link:disabled {{ color: {faint}; }}
QToolButton#fold {{ border: 1px solid transparent; border-radius: 4px; padding: 2px 0; background: transparent; }}
QToolButton#fold:hover {{ background: {tint}; }}
QToolButton#fold:focus {{ border-color: {accent}; }}
QFrame#rule {{ background: {border}; }}
QTabWidget::pane {{ border: 1px solid {border}; background: {base}; top: -1px; }}
QTabBar::tab {{ padding: 5px 11px; color: {muted}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QTabBar::tab:disabled {{ color: {faint}; }}
QTabBar::tab:hover, QTabBar::tab:focus {{ color: {text}; background: {tint}; }}
QTableView, QListWidget {{ selection-background-color: {selection}; selection-color: {text}; }}
QHeaderView, QTabWidget > QStackedWidget {{ background: {base}; }}
QHeaderView::section {{
    background: {base}; color: {muted}; border: none; border-bottom: 1px solid {border}; padding: 3px 6px;
}}
QTableCornerButton::section {{ background: {base}; border: none; }}
QProgressBar {{ background: {border}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QSplitter::handle {{ background: transparent; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QCheckBox::indicator:unchecked, QTableView::indicator:unchecked {{
    background: {base}; border: 1px solid {faint}; border-radius: 2px; width: 12px; height: 12px;
}}
QCheckBox::indicator:unchecked:focus {{ border-color: {accent}; }}
QLineEdit {{ background: {base}; border: 1px solid {faint}; border-radius: 3px; padding: 2px; }}
QLineEdit:focus {{ border-color: {accent}; }}
QStatusBar::item {{ border: none; }}
QToolTip {{ background: {base}; color: {text}; border: 1px solid {border}; padding: 4px; }}
"""


def colours() -> Colours:
    """Those in use now."""
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def _palette(c: Colours) -> QPalette:
    palette = QPalette(QColor(c.button), QColor(c.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (c.base, (role.Base, role.ToolTipBase)),
        (c.stripe, (role.AlternateBase,)),
        (c.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (c.muted, (role.PlaceholderText,)),
        (c.accent, (role.Highlight, role.Accent, role.Link, role.LinkVisited)),
        (c.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(c.muted, 0.7))
    return palette


class Theme(QObject):
    """Follows the system unless told otherwise."""

    changed = Signal()

    def __init__(self, choice: str, parent: QObject) -> None:
        super().__init__(parent)
        self._choice = choice
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def choose(self, choice: str) -> None:
        self._choice = choice
        self._apply()

    def _apply(self) -> None:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        wanted = DARK if self._choice == "dark" or (self._choice == "system" and system_is_dark) else LIGHT
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        sheet = _STYLE.format(**vars(wanted))
        if app.styleSheet() != sheet:
            if not app.styleSheet():
                app.setStyle("Fusion")  # the one style that honours a palette on every system
            app.setPalette(_palette(wanted))
            app.setStyleSheet(sheet)
        self.changed.emit()
