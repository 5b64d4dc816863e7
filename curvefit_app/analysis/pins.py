"""Keeping a fit to compare with the next."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from curvefit_app.analysis.description import describe
from curvefit_app.analysis.outcome import Outcome
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import is_time
from curvefit_app.project.records import Pin

_POINTS = 400


def pinned(outcome: Outcome) -> Analysis:
    """The analysis with every current curve pinned, unless it already is."""
    analysis = outcome.analysis
    pins = list(analysis.pins)
    for result, fit in outcome.fitted:
        curve: list[tuple[float, float]] = []
        if len(outcome.x) == 1:
            low, high = fit.domain.ranges[0]
            # Even steps on both a linear and a logarithmic axis.
            start = low if low > 0 else high * 1e-6
            steps = np.geomspace(start, high, _POINTS // 2) if high > 0 else np.empty(0)
            x = np.union1d(np.linspace(low, high, _POINTS), steps)
            y = fit.values((x,))
            curve = [(a, b) for a, b in zip(x.tolist(), y.tolist(), strict=True) if np.isfinite(b)]
        whose = f"{result.curve.label}: " * (len(outcome.results) > 1)
        timed = any(is_time(analysis.table, name) for name in analysis.settings.columns.x)
        solution, unit = fit.solution, f", time in {analysis.settings.columns.time_unit}" * timed
        spec = structs.replace(fit.spec, weighting=analysis.settings.fit.weighting)
        pin = Pin(
            whose + describe(fit) + unit, analysis.settings.columns.x, result.curve.key, spec,
            fit.equation, solution.terms, solution.names, tuple(solution.coefficients.tolist()),
            tuple(curve), analysis.settings.columns.time_unit,
        )  # fmt: skip
        if pin not in pins:
            pins.append(pin)
    return replace(analysis, pins=tuple(pins))
