"""The weights w in Σ w·(y − f(x))², and the weight that a new reading would have."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from curvefit_app.arrays import Array, Inputs
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.linear.problem import Problem
from curvefit_app.fitting.spec import WEIGHTINGS, Weighting
from curvefit_app.fitting.uncertainty.scatter import Deviations, fit_scatter

Spread = Callable[[Inputs, Array], Array]
"""1/√w for points at x, where the curve has the given values."""


@dataclass(frozen=True)
class Weights:
    problem: Problem
    spread: Spread
    rule: str  # a sentence for exports
    follow_curve: bool = False  # so `problem` holds only the first guess at them
    dof: float = math.inf  # of the scatter that they were estimated from
    reading_spread: Spread | None = None  # of y alone, if `spread` holds the error in x as well


def depends_on_y(weighting: Weighting) -> bool:
    return weighting.kind in ("1/y", "1/y^2", "replicates")


def weigh(
    domain: Domain, ys: tuple[Array, ...], weighting: Weighting, column: Array | None, offset: float
) -> Weights:
    """The weights for `ys`, which must be one output if the weights depend on it.

    They then follow the signal, y + `offset`, as it was before a blank was subtracted.
    """
    kind = weighting.kind
    label, exponent = WEIGHTINGS[kind], 1.0 if kind.endswith("^2") else 0.5
    if kind == "none":
        return Weights(Problem(domain, ys, None), lambda _, y: np.ones_like(y), "No weights.")
    if kind in ("1/x", "1/x^2"):
        return Weights(
            Problem(domain, ys, 1 / np.abs(domain.x[0]) ** exponent),
            lambda x, _: np.abs(x[0]) ** exponent,
            f"Weights are {label}, with x = |{domain.labels[0]}|.",
        )
    if kind in ("1/y", "1/y^2"):
        sizes = np.abs(ys[0] + offset)
        if not sizes.all():
            sizes[sizes == 0] = sizes[sizes > 0].min() if sizes.any() else 1.0

        def spread(_: Inputs, y: Array) -> Array:
            size = np.abs(y + offset if offset else y)
            return size if kind == "1/y^2" else np.sqrt(size)

        return Weights(
            Problem(domain, ys, 1 / sizes**exponent),
            spread,
            f"Weights are {label}, from {'measured' if weighting.measured_y else 'fitted'} |y|.",
            follow_curve=not weighting.measured_y,
        )
    if kind == "replicates":
        return _from_replicates(domain, ys[0], offset)
    assert column is not None
    root = np.sqrt(column) if kind == "column" else 1 / column
    rule = "Weights are " + ("taken from" if kind == "column" else "1/σ², with σ from")
    if weighting.column:
        rule += f" the column {weighting.column}. "
    elif weighting.y_sigma:
        rule = f"Weights are 1/σ², with {weighting.source}. "
    else:
        rule += " the values given. "
    rule += "For a new point, 1/w is " + (
        "interpolated along x." if len(domain.x) == 1 else "the mean over the rows."
    )
    return Weights(Problem(domain, ys, root), interpolated_spread(domain, root), rule)


def interpolated_spread(domain: Domain, root: Array) -> Spread:
    """From the rows' own √w."""

    @cache
    def by_level() -> tuple[Array, Array]:
        levels, x = domain.levels, np.empty(domain.level_count)
        x[levels] = domain.x[0]
        return x, np.bincount(levels, root**-2.0) / np.bincount(levels)

    def spread(x: Inputs, y: Array) -> Array:
        if len(x) > 1:
            return np.full_like(y, np.sqrt(np.mean(root**-2.0)))
        return np.sqrt(np.interp(x[0], *by_level()))

    return spread


def _from_replicates(domain: Domain, y: Array, offset: float) -> Weights:
    """The scatter model, fitted to the scatter of every level about its own mean.

    The weights then take the signal from the curve, as the measured one would bias it.
    """
    levels, unit = domain.levels, np.abs(y).max() or 1.0
    counts = np.bincount(levels)
    means = np.bincount(levels, y / unit) / counts
    squares = np.bincount(levels, (y / unit - means[levels]) ** 2)
    if np.count_nonzero(squares > 1e-28) < 2:
        raise CurvefitError(
            "Weights from replicates need scatter among repeated readings at two or more "
            "x values: choose other weights."
        )
    useful, signal = counts > 1, unit * means + offset
    dof = counts[useful].astype(float) - 1
    deviations = Deviations(unit * np.sqrt(squares[useful]), dof, np.empty((0, len(dof))))
    scatter, _ = fit_scatter(deviations, signal[useful])
    return Weights(
        Problem(domain, (y,), 1 / scatter.sd(signal)[levels]),
        lambda _, fitted: scatter.sd(fitted + offset),
        f"Weights are 1/variance, from the replicates' scatter: {scatter}.",
        follow_curve=True,
        dof=float(dof.sum()),
    )
