"""Text in figures: a font that has its characters, its width, and where its lines break."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from threading import RLock
from typing import Any

import matplotlib.style
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.ft2font import LoadFlags

from curvefit_app.errors import CurvefitError
from curvefit_app.presentation.plot.style import INK
from curvefit_app.project.export_choices import SMALLEST_TEXT

FAMILY = "DejaVu Sans"  # it comes with matplotlib, so figures are alike on every computer

_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # or $x$ would lose its dollars
    "text.color": INK,
    "text.hinting": "no_hinting",  # so that text is as wide in a PNG as in a PDF
    "svg.fonttype": "none",
    "svg.hashsalt": "curvefit",
    "lines.solid_capstyle": "butt",
}
_lock = RLock()
_main = ContextVar("font", default=FAMILY)

# It logs each fallback font that has no bold face.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)


@contextmanager
def drawing(family: str = "") -> Iterator[None]:
    """Draw with the program's settings. They are global in matplotlib, so threads take turns."""
    known = {name.casefold(): name for name in _installed()}
    if not (chosen := known.get((family.strip() or FAMILY).casefold())):
        raise CurvefitError(f"This computer has no font called “{family}”.")
    with _lock, matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        # A character that no font has is drawn as a box.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        before = _main.set(chosen)
        try:
            yield
        finally:
            _main.reset(before)


def text_fonts() -> list[str]:
    """The computer's fonts, but for those of symbols."""
    with _lock:
        return sorted(
            name
            for name in _installed()
            if not re.search("STIX(Size|Non)|Display|Symbol|Math|ings|D050", name)
        )


@cache
def _face(family: str, bold: bool) -> Any:
    return findfont(FontProperties(family=[family], weight="bold" if bold else "normal"))


@cache
def _installed() -> list[str]:
    """The computer's font families, those that look most like the main one first."""
    names = {entry.name for entry in fontManager.ttflist if entry.style == "normal"}
    usable = (name for name in names if not re.search("Last ?Resort|Color Emoji|^cm", name))
    plain = re.compile("Sans|Gothic|Hei|Segoe|PingFang|Arial")
    return sorted(usable, key=lambda name: (not plain.search(name), "Mono" in name, name))


@cache
def _family_with(character: str, main: str) -> str:
    for family in (main, FAMILY, *_installed()):
        with suppress(OSError, RuntimeError, ValueError):  # removed or damaged since it was listed
            if get_font(_face(family, False)).get_char_index(ord(character)):
                return family
    return FAMILY


def is_true_type(text: str) -> bool:
    return all(str(_face(family, False)).lower().endswith(".ttf") for family in families(text)[:-1])


def families(text: str) -> list[str]:
    """The main font, and others for the characters that it lacks."""
    main = _main.get()
    others = sorted({_family_with(character, main) for character in set(text) - {"\n"}} - {main})
    return [main, *others, "sans-serif"]


def font(text: str, size: float, bold: bool = False) -> FontProperties:
    size = max(size, SMALLEST_TEXT)
    return FontProperties(family=families(text), size=size, weight="bold" if bold else "normal")


@cache
def _advance(character: str, bold: bool, main: str) -> float:
    face = get_font(_face(_family_with(character, main), bold))
    face.set_size(100, 72)
    glyph = face.load_char(ord(character), LoadFlags.NO_HINTING)
    return float(glyph.linearHoriAdvance / 65536 / 100)


def width(text: str, size: float, bold: bool = False) -> float:
    """In points, as is `size`."""
    main = _main.get()
    return max(size, SMALLEST_TEXT) * sum(_advance(character, bold, main) for character in text)


def wrapped(text: str, size: float, room: float, bold: bool = False) -> list[str]:
    """Lines no wider than `room`. A sign stays with the term that follows it."""
    lines, used = [""], 0.0
    for word in re.findall(r" *(?:[+−] )?[^ ]+", text):
        for piece in (
            [word] if width(word, size, bold) <= room else re.findall("[0-9.]{1,9}|.", word)
        ):
            if lines[-1] and used + width(piece, size, bold) > room + 1e-6:
                lines.append("")
                piece, used = piece.lstrip(), 0.0
            lines[-1] += piece
            used += width(piece, size, bold)
    return lines


def fitted_lines(text: str, size: float, room: float, most: int, bold: bool = False) -> list[str]:
    """As `wrapped`, but ending in an ellipsis if it takes more than `most` lines."""
    lines = wrapped(text, size, room, bold)
    if len(lines) > most:
        lines = wrapped(text, size, room - width(" …", size, bold), bold)[:most]
        lines[-1] += " …"
    return lines
