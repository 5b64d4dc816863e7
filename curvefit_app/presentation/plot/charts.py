"""The small charts beside the results: checks of the residuals, and the λ path."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from curvefit_app.analysis.diagnosis.residuals import Diagnosis
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.arrays import Array
from curvefit_app.fitting.diagnostics.influence import normal_quantiles
from curvefit_app.fitting.solution import PenaltyPath
from curvefit_app.presentation.plot.marks import (
    Depth,
    LegendEntry,
    Markers,
    Panel,
    Plot,
    PlotAxis,
    Polyline,
    band,
    guide,
)
from curvefit_app.presentation.plot.scale import Scale
from curvefit_app.presentation.plot.style import (
    ALERT,
    FAINT,
    Pen,
    Symbol,
    curve_style,
    marker_size,
    ring,
)

_MOST_PATH_LINES = 40
_NEAR_DECADES = 1.5


def residual_chart(kind: str, outcome: Outcome, result: Result, found: Diagnosis) -> Panel:
    """`kind` is fitted, x, order, normal or influence."""
    studentised = bool(np.isfinite(found.studentised).any())
    y_title, y = (
        ("Studentised", found.studentised) if studentised else ("Residual", found.residuals)
    )
    across: dict[str, Callable[[], tuple[str, Array]]] = {
        "fitted": lambda: ("Fitted value", found.fitted),
        "x": lambda: (outcome.x[0].title, result.curve.output.data.domain.x[0]),
        "order": lambda: ("Row", found.rows.astype(float) + 1),
        "normal": lambda: ("Normal quantile", normal_quantiles(y)),
        "influence": lambda: ("Leverage", found.leverage),
    }
    x_title, x = across[kind]()
    expected = guide(y=0)
    if kind == "influence":
        y_title, y = "Cook's D", found.cooks
    elif kind == "normal":
        ends = np.array([-6.0, 6.0])
        expected = Polyline(ends, ends * (1 if studentised else np.std(y)), Pen(FAINT))
    style, size = curve_style(outcome.results.index(result)), marker_size(len(x))
    odd = found.suspect_places
    marks = (
        expected,
        Markers(x, y, Symbol(style.colour, size, style.shape)),
        Markers(x[odd], y[odd], ring(size), depth=Depth.FINDINGS),
    )
    axes = PlotAxis(Scale.over([x]), x_title), PlotAxis(Scale.over([y], margin=0.1), y_title)
    return Panel(kind, *axes, marks)


def decade_of(path: PenaltyPath, strength: float) -> int:
    """The power of ten on the path that is nearest to λ."""
    return round(float(np.log10(np.clip(strength, path.strengths.min(), path.strengths.max()))))


def path_plot(path: PenaltyPath, decade: int) -> Plot:
    """Cross-validation error against λ, and the coefficients, which the legend names.

    Both may grow a millionfold at a far end of the path, so the y axes suit λ near 10 ** `decade`.
    """
    x, errors, colour = path.strengths, path.errors, curve_style(0).colour
    distances = np.abs(np.log10(x) - decade)
    near = distances <= max(_NEAR_DECADES, distances.min())
    across = PlotAxis(Scale.over([x], log=True, margin=0.02), "λ")  # the chosen λ may be an end
    error_ends = errors[near], (errors + path.error_margins)[near], [np.nanmin(errors)]
    error_axis = PlotAxis(Scale.over(error_ends, log=True, margin=0.1), "CV error")
    error_marks = (
        band(x, errors, path.error_margins, colour, 0.2),
        Polyline(x, errors, Pen(colour, 1.1)),
        guide(x=float(x[errors.argmin()])),
    )
    betas = path.scaled_coefficients.T[:_MOST_PATH_LINES]
    beta_axis = PlotAxis(Scale.over([betas[:, near], [0.0]], margin=0.1), "Scaled\ncoefficient")
    lines = (Polyline(x, beta, _term_pen(i)) for i, beta in enumerate(betas))
    panels = (
        Panel("path_error", across, error_axis, error_marks),
        Panel("path_coefficients", across, beta_axis, (guide(y=0), *lines), column=1),
    )
    return Plot(
        panels, legend=tuple(LegendEntry(t, _term_pen(i)) for i, t in enumerate(path.terms))
    )


def _term_pen(index: int) -> Pen:
    return Pen(curve_style(index).colour)


def chosen_strength(strength: float) -> Polyline:
    """The mark for the λ in use, on either panel of `path_plot`."""
    return replace(guide(x=strength, colour=ALERT), depth=Depth.FRONT)
