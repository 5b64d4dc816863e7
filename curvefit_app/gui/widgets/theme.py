"""Light and dark colours. They follow the system unless the user has chosen."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

APPEARANCES = {"system": "Like the system", "light": "Light", "dark": "Dark"}

_COLOURS = {  # light, dark
    "window": ("#F2F4F7", "#24282E"),
    "base": ("#FFFFFF", "#181B1F"),
    "button": ("#FBFCFD", "#343941"),
    "text": ("#1B2027", "#E7E9EC"),
    "muted": ("#616B78", "#9BA4B0"),
    "faded": ("#A3ABB5", "#646C77"),
    "rule": ("#E1E5EA", "#30353C"),
    "accent": ("#0072B2", "#3D9BD9"),
    "selection": ("#D5E8F6", "#21435C"),
    "mark": ("#C25400", "#FFA24D"),
    "on map": ("#10141A", "#10141A"),
    "info": ("#E3F0FA", "#1F3A4F"),
    "good": ("#DFF3E4", "#1E4029"),
    "caution": ("#FFF3D9", "#463A1E"),
    "error": ("#FDE5DF", "#542A25"),
}
_ROLES = {
    "window": ("Window", "AlternateBase"),
    "base": ("Base", "ToolTipBase"),
    "button": ("Button",),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "muted": ("PlaceholderText",),
    "accent": ("Highlight", "Link", "Accent"),
}


def apply(appearance: str) -> None:
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = appearance == "dark" or (appearance != "light" and system_is_dark)
    palette = QPalette(_colour("button", dark), _colour("window", dark))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], _colour(name, dark))
    palette.setColor(QPalette.ColorRole.HighlightedText, QColor("white"))
    for role in _ROLES["text"]:
        palette.setColor(
            QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], _colour("faded", dark)
        )
    QApplication.setPalette(palette)
    if dark:  # Fusion's outline of a tick box is lost on a dark ground
        palette.setColor(QPalette.ColorRole.Base, QColor("#4A515B"))
    QApplication.setPalette(palette, "QCheckBox")  # type: ignore[arg-type]


def is_dark() -> bool:
    return QApplication.palette().base().color().lightness() < 128


def ink(name: str, opacity: float = 1.0, dark: bool | None = None) -> QColor:
    """One of the names above, or a curve's #RRGGBB made bright enough for a dark ground."""
    colour = QColor(_colour(name, is_dark() if dark is None else dark))
    colour.setAlphaF(opacity)
    return colour


@cache
def _colour(name: str, dark: bool) -> QColor:
    if name in _COLOURS:
        return QColor(_COLOURS[name][dark])
    colour = QColor(name)
    if dark:
        colour.setHslF(
            colour.hslHueF(), 0.8 * colour.hslSaturationF(), 0.4 + colour.lightnessF() / 2
        )
    return colour.toRgb()
