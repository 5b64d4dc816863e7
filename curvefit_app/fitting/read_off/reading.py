"""From a request to its value on one curve, or to the reason why there is none."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from curvefit_app.errors import CurvefitError, Notice
from curvefit_app.fitting.estimates import NO_RESPONSE, NOT_DETERMINED, Estimate, has_no_response
from curvefit_app.fitting.read_off.kinds import KINDS, Find, Subject
from curvefit_app.fitting.read_off.measurement import Measurement
from curvefit_app.fitting.result import Fit

NOT_FOUND = "not found"

_ALL_PAIRS = 6  # curves; more are crossed with the first alone

_Curve = TypeVar("_Curve")


def crossed_with(curve: _Curve, curves: Sequence[_Curve]) -> Sequence[_Curve]:
    """Only earlier curves, so that each pair is given once."""
    if len(curves) <= _ALL_PAIRS:
        return curves[: curves.index(curve)]
    return () if curve is curves[0] else curves[:1]


def measure(subject: Subject, find: Find) -> list[Measurement]:
    """One for a request, but for a crossing, which has one for each other curve."""
    found = _attempted(subject, find)
    if not (KINDS[find.kind].follows_bands and (higher := subject.fit.one_degree_higher)):
        return found
    wider = {each.partner: each for each in _attempted(replace(subject, fit=higher), find)}
    return [_with_errors_of(wider.get(own.partner), own) for own in found]


@np.errstate(all="ignore")
def _attempted(subject: Subject, find: Find) -> list[Measurement]:
    try:
        found = KINDS[find.kind].measure(subject, find)
    except CurvefitError as error:
        return [Measurement(note=str(error))]
    return found if isinstance(found, list) else [found]


def _with_errors_of(wider: Measurement | None, own: Measurement) -> Measurement:
    if wider is None or math.isnan(wider.se + own.value):
        return own
    return replace(own, se=wider.se, low=min(wider.low, own.value), high=max(wider.high, own.value))


def as_estimate(fit: Fit, find: Find, found: Measurement) -> Estimate:
    """Named by its label, such as “slope at 5”."""
    instead = ""
    if not math.isfinite(found.value):
        instead = NOT_FOUND
    elif KINDS[find.kind].dimension in ("x", None) and has_no_response(fit):
        instead = NO_RESPONSE
    elif math.isinf(found.low) or math.isinf(found.high):
        instead = NOT_DETERMINED
    elif find.kind == "inflection" and _has_loose_midpoint(fit):
        instead, found = NOT_DETERMINED, replace(found, low=-math.inf, high=math.inf)
    label = f"{find.label} with {found.partner}" if found.partner else find.label
    if found.is_percent:
        label += " of full scale"
    if label in (*fit.solution.names, *(each.name for each in fit.solution.derived)):
        label += " (found)"  # tables have a column for each name
    value, se, low, high = map(float, (found.value, found.se, found.low, found.high))
    return Estimate(label, find.formula, value, se, low, high, math.nan, math.nan, instead)


def _has_loose_midpoint(fit: Fit) -> bool:
    """A sigmoid's inflection moves with its EC50, and so is known no better."""
    doses = fit.solution.doses
    return bool(doses and any(c.name in doses.names and not c.determined for c in fit.coefficients))


def notice_about(estimate: Estimate, doubt: str) -> Notice:
    code = "not-found" if estimate.instead == NOT_FOUND else "found-doubtful"
    return Notice(code, f"{estimate.name}: {doubt}")
