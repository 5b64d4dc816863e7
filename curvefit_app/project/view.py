"""How the plot looks, on screen and in exports. None of it changes a fit."""

from typing import Annotated, Literal

from msgspec import Meta

from curvefit_app.project.curve_key import CurveKey
from curvefit_app.setting import Record

LONGEST_TEXT = 500
MOST_TEXTS = 50
FURTHEST_END = 1e300

MarkerName = Literal[
    "circle",
    "square",
    "triangle",
    "diamond",
    "triangle down",
    "plus",
    "star",
    "triangle left",
    "hourglass",
    "triangle right",
]
LineName = Literal["solid", "dashed", "dash-dot", "dotted", "dash-dot-dot"]
Colour = Annotated[str, Meta(pattern="^#[0-9A-Fa-f]{6}$", max_length=7)]
Words = Annotated[str, Meta(max_length=LONGEST_TEXT)]

End = Annotated[float, Meta(ge=-FURTHEST_END, le=FURTHEST_END)] | None
Ends = tuple[End, End]
"""The lowest and highest value of an axis. None follows the data."""

Span = tuple[float, float]
ErrorBars = Literal["none", "sd", "sem"]
Share = Annotated[float, Meta(ge=0, le=1)]
Spot = tuple[Share, Share]
"""A place within the axes, from (0, 0) at the top left to (1, 1) at the bottom right.

It is a share of the room that is left beside the thing placed, which therefore stays inside the
axes, and in its corner, at any size of figure.
"""


class CurveLook(Record, frozen=True):
    """What is not given is left to the program."""

    key: CurveKey
    name: Words = ""  # on the plot only
    colour: Colour | None = None
    marker: MarkerName | None = None
    line: LineName | None = None
    width: Annotated[float, Meta(ge=0.25, le=6)] | None = None  # of the line, in points


class PlotText(Record, frozen=True):
    text: Words
    at: Spot = (0.5, 0.5)


class View(Record, frozen=True):
    """None leaves a choice to the program."""

    title: str = ""
    x_title: str | None = None
    y_title: str | None = None
    log_x: bool = False
    log_y: bool = False
    x_limits: Span | None = None  # the zoom, which overrules `x_ends` until it is reset
    y_limits: Span | None = None
    confidence_band: bool = True
    prediction_band: bool = False
    legend: bool = True  # drawn when there is more than one curve
    equation: bool = False
    residuals: bool = True
    control_lines: bool = False  # the mean of y, with ±2 and ±3 SD
    several_inputs: Literal["observed", "slice", "contour"] = "observed"
    slice_input: Annotated[int, Meta(ge=0)] = 0
    error_bars: ErrorBars = "none"  # any other shows replicates as their mean
    grid: bool = False  # a small plot for each curve
    hidden: tuple[CurveKey, ...] = ()  # they are still fitted and listed
    x_ends: Ends = (None, None)
    y_ends: Ends = (None, None)
    x_reversed: bool = False
    y_reversed: bool = False
    legend_at: Spot | None = None  # None is above the axes, where it covers nothing
    curves: tuple[CurveLook, ...] = ()
    texts: Annotated[tuple[PlotText, ...], Meta(max_length=MOST_TEXTS)] = ()
