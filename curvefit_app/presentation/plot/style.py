"""Colours, marker shapes and dashes. Sizes are in points, to go with 9-point text."""

from dataclasses import dataclass
from functools import cache
from typing import get_args

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.project.view import CurveLook, LineName, MarkerName

# Colours are given for white paper. The screen adapts them to its dark theme.
INK, GREY, FAINT, ALERT = "#1B2027", "#616B78", "#A3ABB5", "#C25400"
PAPER = "#FFFFFF"
MAP_INK = "#10141A"  # on a contour map, which is pale in either theme

# Okabe and Ito's six, then four dark ones, for colour-blind readers.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#332288", "#882255", "#333333", "#6B4A00"),
)
COLOUR_NAMES = (
    *("Blue", "Vermilion", "Green", "Pink", "Orange", "Sky blue"),
    *("Indigo", "Wine", "Charcoal", "Brown"),
)
# Lengths on and off, in line widths. Curves that share a dash differ in lightness, for grey print.
DASHES = (), (7.0, 2.0), (7.0, 1.5, 1.5, 1.5), (1.5, 1.5), (4.0, 1.5, 1.0, 1.5, 1.0, 1.5)
LINE_WIDTH = 1.25
LINES = dict(zip(get_args(LineName), DASHES, strict=True))
DASHED, DOTTED = (3.5, 2.5), (1.5, 2.5)

_MAP_COLOURS = np.array([(47, 108, 142), (31, 154, 138), (78, 195, 107), (253, 231, 37)])


def _polygon(corners: int, radii: tuple[float, ...], turn: float = 0) -> Array:
    """Corners at even angles, clockwise from `turn` degrees, taking each radius in turn."""
    angles = np.radians(turn) + np.linspace(0, 2 * np.pi, corners, endpoint=False)
    lengths = np.resize(radii, corners)
    return np.column_stack([lengths * np.sin(angles), lengths * np.cos(angles)])


def _cross(reach: float, thickness: float, turn: complex = 1) -> Array:
    arm = np.array([reach - thickness * 1j, reach + thickness * 1j, thickness * (1 + 1j)])
    corners = np.concatenate([arm * turn * 1j**quarter for quarter in range(4)])
    return np.column_stack([corners.real, corners.imag])


# Outlines, y upwards, that look about as large as a circle of diameter 1.
SHAPES = {
    "circle": _polygon(32, (0.5,)),
    "square": _polygon(4, (0.63,), 45),
    "triangle": _polygon(3, (0.72,)),
    "diamond": _polygon(4, (0.65,)),
    "triangle down": _polygon(3, (0.72,), 180),
    "plus": _cross(0.62, 0.19),
    "star": _polygon(10, (0.8, 0.34)),
    "triangle left": _polygon(3, (0.72,), -90),
    "hourglass": np.array([(-5, 5), (5, 5), (1, 0), (5, -5), (-5, -5), (-1, 0)]) / 9.5,
    "triangle right": _polygon(3, (0.72,), 90),
    "cross": _cross(0.68, 0.1, 1j**0.5),
    "cap": np.array([(-1, 0.14), (1, 0.14), (1, -0.14), (-1, -0.14)]) / 2,
}
_CURVE_SHAPES = get_args(MarkerName)


@dataclass(frozen=True)
class Pen:
    colour: str
    width: float = 0.6
    dash: tuple[float, ...] = ()


@dataclass(frozen=True)
class Symbol:
    """A marker: filled or, if `outline` has a width, hollow."""

    colour: str
    size: float
    shape: str = "circle"
    outline: float = 0.0


@dataclass(frozen=True)
class CurveStyle:
    colour: str
    shape: str
    dash: tuple[float, ...]
    width: float | None = None  # of the line, if the user has chosen anything about that

    def under(self, look: CurveLook) -> "CurveStyle":
        """With whatever the user has chosen instead."""
        dash = LINES[look.line] if look.line else self.dash
        width = look.width or (LINE_WIDTH if look.line else None)
        return CurveStyle(look.colour or self.colour, look.marker or self.shape, dash, width)


@cache
def curve_style(index: int) -> CurveStyle:
    """The first is a solid blue line with dots. Colour and shape together repeat after 100."""
    lap, place = divmod(index, len(COLOURS))
    shape = _CURVE_SHAPES[(place + lap) % len(COLOURS)]
    return CurveStyle(COLOURS[place], shape, DASHES[index % len(DASHES)])


def marker_size(count: int) -> float:
    """Smaller, the more points a plot has."""
    return round(float(np.interp(np.log10(count + 1), (1.7, 3, 4.3), (4.7, 3.0, 1.6))), 1)


def ring(around: float, colour: str = ALERT) -> Symbol:
    return Symbol(colour, around + 4.4, outline=0.8)


def map_colour(share: float) -> str:
    """From 0 to 1 along the lighter part of viridis, on which dark points can be seen."""
    stops = np.linspace(0, 1, len(_MAP_COLOURS))
    return "#" + "".join(f"{round(np.interp(share, stops, part)):02X}" for part in _MAP_COLOURS.T)
