"""Keeping a fit to compare with the next."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
from msgspec import structs

from curvefit_app.analysis.description import describe
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.analysis.prefetch import EQUATIONS_SHOWN
from curvefit_app.arrays import Array, length
from curvefit_app.fitting.estimates import profile_together
from curvefit_app.fitting.read_off.measurement import error_terms
from curvefit_app.fitting.result import Fit
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import is_time
from curvefit_app.project.records import CurveKey, Pin, y_scale_of

_POINTS = 400
_REACH = 30  # spans of x, outside the fitted range
_POINTS_IN_ALL, _FEWEST_POINTS = 30_000, 40  # many curves share these, or a project grows huge


def pinned(outcome: Outcome) -> Analysis:
    """The analysis with every current curve pinned, unless it already is."""
    analysis = outcome.analysis
    pins = list(analysis.pins)
    known: dict[CurveKey, list[Pin]] = {}
    for pin in pins:
        known.setdefault(pin.key, []).append(pin)
    fits, columns = outcome.fitted, analysis.settings.columns
    count = max(_FEWEST_POINTS, min(_POINTS, _POINTS_IN_ALL // max(1, len(fits))))
    timed = any(is_time(analysis.table, name) for name in columns.x)
    unit = f", time in {columns.time_unit}" if timed else ""
    profile_together(fit for _, fit in fits)
    for place, (result, fit) in enumerate(fits):
        whose = f"{result.curve.label}: " if len(outcome.results) > 1 else ""
        inside, beyond = _samples(fit, count) if len(outcome.x) == 1 else np.empty((2, 3, 0))
        pin = Pin(
            name=whose + describe(fit) + unit,
            x=columns.x,
            key=result.curve.key,
            fit=structs.replace(fit.spec, weighting=analysis.settings.fit.weighting),
            equation=fit.equation if place < EQUATIONS_SHOWN else "",  # each takes a millisecond
            terms=fit.solution.terms,
            names=fit.solution.names,
            values=tuple(fit.solution.coefficients.tolist()),
            points=tuple(zip(*inside[:2].tolist(), strict=True)),
            time_unit=columns.time_unit,
            errors=tuple(inside[2].tolist()) if fit.has_errors else (),
            beyond=tuple(zip(*beyond.tolist(), strict=True)),
            dof=float(fit.interval_dof) if 0 < fit.interval_dof < math.inf else None,
            instead=tuple((e.name, e.instead) for e in fit.estimates if e.instead),
            y_scale=y_scale_of(analysis.settings.response),
        )
        if pin not in known.get(pin.key, ()):
            pins.append(pin)
    return replace(analysis, pins=tuple(pins))


@np.errstate(all="ignore")
def _samples(fit: Fit, count: int) -> tuple[Array, Array]:
    """Rows of x, y and the standard error: along the fitted range, then outside it.

    Two lines that were fitted to different ranges cross outside both.
    """
    low, high = fit.domain.ranges[0]
    x = _places(low, high, count)
    y = fit.values((x,))
    x, y = x[is_defined := np.isfinite(y)], y[is_defined]
    errors = length(error_terms(fit, x)) if fit.has_errors else np.zeros(len(x))
    rows, is_known, is_inside = np.array([x, y, errors]), errors < np.inf, (x >= low) & (x <= high)
    return rows.compress(is_known & is_inside, axis=1), rows.compress(is_known & ~is_inside, axis=1)


@lru_cache(maxsize=16)
def _places(low: float, high: float, count: int) -> Array:
    """Inside the range they are even on both a linear and a logarithmic axis."""
    start = low if low > 0 else high * 1e-6
    steps = np.geomspace(start, high, count // 2) if high > 0 else np.empty(0)
    inside = np.union1d(np.linspace(low, high, count), steps)
    outward = (high - low) * np.geomspace(0.01, _REACH, count // 10 + 2)
    return np.concatenate([inside, low - outward, high + outward])
