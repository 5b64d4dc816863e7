"""What a user has chosen for a curve, or written on the plot. The view holds these."""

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
