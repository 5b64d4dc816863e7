"""Keeping a fit to compare with the next."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from msgspec import structs

from curvefit_app.analysis.description import describe
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.analysis.prefetch import EQUATIONS_SHOWN
from curvefit_app.arrays import Array
from curvefit_app.fitting.result import Fit
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import is_time
from curvefit_app.project.records import CurveKey, Pin

_POINTS = 400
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
    for place, (result, fit) in enumerate(fits):
        whose = f"{result.curve.label}: " if len(outcome.results) > 1 else ""
        pin = Pin(
            name=whose + describe(fit) + unit,
            x=columns.x,
            key=result.curve.key,
            fit=structs.replace(fit.spec, weighting=analysis.settings.fit.weighting),
            equation=fit.equation if place < EQUATIONS_SHOWN else "",  # each takes a millisecond
            terms=fit.solution.terms,
            names=fit.solution.names,
            values=tuple(fit.solution.coefficients.tolist()),
            points=_points(fit, count) if len(outcome.x) == 1 else (),
            time_unit=columns.time_unit,
        )
        if pin not in known.get(pin.key, ()):
            pins.append(pin)
    return replace(analysis, pins=tuple(pins))


def _points(fit: Fit, count: int) -> tuple[tuple[float, float], ...]:
    x = _steps(*fit.domain.ranges[0], count)
    y = fit.values((x,))
    is_finite = np.isfinite(y)
    return tuple(zip(x[is_finite].tolist(), y[is_finite].tolist(), strict=True))


@lru_cache(maxsize=4)
def _steps(low: float, high: float, count: int) -> Array:
    """Even on both a linear and a logarithmic axis."""
    start = low if low > 0 else high * 1e-6
    steps = np.geomspace(start, high, count // 2) if high > 0 else np.empty(0)
    return np.union1d(np.linspace(low, high, count), steps)
