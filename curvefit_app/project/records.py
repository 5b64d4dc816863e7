"""Unknowns, pins and links: the parts of an analysis that a method leaves behind."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from curvefit_app.fitting.spec import FitSpec, Record
from curvefit_app.project.curve_key import CurveKey as CurveKey
from curvefit_app.project.roles import RoleName
from curvefit_app.project.settings import ResponseRule, Settings, TimeUnit
from curvefit_app.tables.table import ColumnId

Positive = Annotated[float, Meta(gt=0)]

# What instruments write in place of a reading that is off their scale.
OVER_RANGE = re.compile(
    r"[>≥].*|[#*]?(over[ _-]?(flow|range|load)?|ovr(flw|fl)?|ovf?l?|sat(urated|uration)?)[.!*]?"
    r"|range\?|out of range|(too )?high|\*{3,}|#{3,}|\+{3,}|alo?q|aql",
    re.IGNORECASE,
)
UNDER_RANGE = re.compile(
    r"[<≤].*|#?under[ _-]?(flow|range)?|(too )?low|bl[oq]q?|b[dq]l", re.IGNORECASE
)
ABOUT_X = re.compile(r"[ab]l[oq]|lo[dq]|[dq]l\b", re.IGNORECASE)  # in such marks as BLQ and >ULOQ
LEVEL_WORD = re.compile("high|low", re.IGNORECASE)  # a mark among readings, but part of many names


def is_off_scale(text: str) -> bool:
    return bool(OVER_RANGE.fullmatch(text) or UNDER_RANGE.fullmatch(text))


class Unknown(Record, frozen=True):
    """A sample whose x is to be read off the curve."""

    name: str = ""
    readings: tuple[float, ...] = ()
    dilution: Positive = 1.0
    weight: Positive | None = None  # in place of the weighting's own
    y: ColumnId | None = None  # None for every y column
    group: str | None = None  # None for every group
    rows: tuple[int, ...] = ()  # where it is in the table; none if it was typed or listed
    marks: tuple[str, ...] = ()  # replicates that are no number, such as OVER, as written


class Amendment(Record, frozen=True):
    """A dilution and a weight that the user typed for some rows of the table, or else a role."""

    rows: tuple[int, ...]
    y: ColumnId | None = None  # None for every y column
    dilution: Positive | None = None
    weight: Positive | None = None
    role: RoleName | None = None


YScale = Literal["reading", "ratio", "percentage"]


def y_scale_of(rule: ResponseRule) -> YScale:
    if rule.zero and rule.hundred:
        return "percentage"
    return "ratio" if rule.divide_by else "reading"


class Pin(Record, frozen=True):
    """A fit kept as it was, to stand beside later ones."""

    name: str
    x: tuple[ColumnId, ...]
    key: CurveKey
    fit: FitSpec
    equation: str
    terms: tuple[str, ...]
    names: tuple[str, ...]
    values: tuple[float, ...]
    points: tuple[tuple[float, float], ...] = ()  # along the curve, if it has one input
    time_unit: TimeUnit = "s"
    # A crossing with it needs these.
    errors: tuple[float, ...] = ()  # the standard error at each of `points`, if the fit had any
    beyond: tuple[tuple[float, float, float], ...] = ()  # x, y and that error, outside its range
    dof: Positive | None = None  # None for absolute SDs
    instead: tuple[tuple[str, str], ...] = ()  # each undetermined value's name, and what to show
    y_scale: YScale | None = None  # None if it was saved without one

    def suits(self, settings: Settings) -> bool:
        """Whether it has a curve that can be drawn on the axes of these settings."""
        is_on_scale = self.y_scale in (None, y_scale_of(settings.response))
        return bool(self.points) and self.x == settings.columns.x and is_on_scale


class Link(Record, frozen=True):
    """How an analysis's table follows the results of an earlier analysis."""

    parent: Annotated[int, Meta(ge=0)]  # its place in the project
    curves: tuple[CurveKey, ...] = ()  # one for each row
    columns: tuple[ColumnId, ...] = ()  # those that follow; any others are the user's own
    about: str = ""  # whose results they are, in words for exports
    left_out: tuple[str, ...] = ()  # of the fits that gave them, a sentence each
