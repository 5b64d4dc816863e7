"""A sensor's calibration record: each point's deviation from the reference, and its uncertainty."""

import re

import numpy as np

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.acceptance import sampled_curve_of
from curvefit_app.arrays import Array
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.nonlinear.sensors import SENSORS
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.sheet import Sheet
from curvefit_app.presentation.sheets.fit_sheets import for_each
from curvefit_app.presentation.wording import level_percent

TITLE = "Calibration record"

_REFERENCE = re.compile(r"(?i)(?<![^\W_])(ref|reference|referenz|applied|true)(?![^\W_])")
_NEWTON_STEPS = 20


def is_sensor(outcome: Outcome) -> bool:
    """It has a sensor's curve, or SDs for its points, or a column that is named a reference."""
    spec = outcome.analysis.settings.fit
    if len(outcome.x) > 1 or outcome.acceptance or outcome.samples.has_roles:
        return False
    if spec.model.kind in SENSORS:
        return True
    is_named = _REFERENCE.search(outcome.x[0].name) or _y_is_reference(outcome)
    return bool(is_named or spec.weighting.kind == "sigma") and all(
        _is_one_way(result) for result, _ in outcome.fitted
    )


def _is_one_way(result: Result) -> bool:
    """Only a curve that never turns back converts each reading to one value."""
    try:
        curve = sampled_curve_of(result)
    except CurvefitError:
        return False
    steps = np.diff(curve.y[curve.first : curve.last + 1])
    return not curve.is_flat and bool((steps >= 0).all() or (steps <= 0).all())


def _y_is_reference(outcome: Outcome) -> bool:
    if (kind := outcome.analysis.settings.fit.model.kind) in SENSORS:
        return SENSORS[kind].sensor_x == "resistance"
    y = outcome.samples.y  # among several, one called Ref is just a curve
    is_named = len(y) == 1 and _REFERENCE.search(y[0].name)
    return bool(is_named and not _REFERENCE.search(outcome.x[0].name))


def calibration_record(outcome: Outcome) -> Sheet:
    """The last three columns are in the reference's unit."""
    y_is_reference = _y_is_reference(outcome)
    titles = [outcome.x[0].title, outcome.fitted[0][0].curve.y_title]
    if len(outcome.samples.y) > 1:
        titles[1] = "y"
    reference, reading = reversed(titles) if y_is_reference else titles
    header = "Row", f"Reference: {reference}", f"Reading: {reading}", "Converted", "Deviation"

    @np.errstate(all="ignore")
    def make(_: Result, fit: Fit) -> Sheet:
        x, y = fit.domain.x[0], fit.y
        root = 1.0 if fit.root_weights is None else fit.root_weights
        of_curve = fit.predict((x,), new_points=False).confidence
        expanded = np.hypot(of_curve, fit.quantile * fit.unit_sd / root)
        if y_is_reference:
            given, converted = (y, x), fit.values((x,))
        else:
            given, converted = (x, y), _x_for_each_reading(fit)
            expanded = expanded / np.abs(_slope(fit, x))
        note = (
            "Converted is the reading through the curve, and Deviation is that less the reference. "
            "U is the deviation's expanded uncertainty: the point's own SD and the curve's, "
            f"combined, times k = {fit.quantile:.2f} for {level_percent(outcome)}."
        )
        rows = fit.domain.table_rows(np.arange(fit.n)) + 1
        deviation = converted - given[0]
        columns = rows, *given, converted, deviation, expanded
        return Sheet(TITLE, (*header, "U"), columns, note, np.abs(deviation) > expanded)

    return for_each(outcome, make)


def _slope(fit: Fit, x: Array) -> Array:
    low, high = fit.domain.ranges[0]
    step = 1e-6 * (high - low)
    return (fit.values((x + step,)) - fit.values((x - step,))) / (2 * step)


def _x_for_each_reading(fit: Fit) -> Array:
    """By Newton's method from each point's own x, as an end point may read beyond the range."""
    x, (low, high) = fit.domain.x[0], fit.domain.ranges[0]
    for _ in range(_NEWTON_STEPS):
        step = (fit.y - fit.values((x,))) / _slope(fit, x)
        x = x + step
        if (settled := np.abs(step) <= 1e-9 * (high - low)).all():
            break
    return np.where(settled, x, np.nan)
