"""The confidence band, and the error of a new reading: the prediction band and the unknowns."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from msgspec import structs

from curvefit_app.arrays import Array, Inputs, Mask, in_blocks, length
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import BASES, options_of
from curvefit_app.fitting.distributions import t_quantile
from curvefit_app.fitting.estimation import Estimation
from curvefit_app.fitting.linear.solver import LinearSolver
from curvefit_app.fitting.uncertainty.mismatch import Mismatch
from curvefit_app.fitting.uncertainty.tangent import whitened
from curvefit_app.fitting.weighting.robust import without_robust_weights

if TYPE_CHECKING:
    from curvefit_app.fitting.result import Fit


@dataclass(frozen=True)
class Prediction:
    """The curve at some points, with the half-width of each interval; NaN if there is none."""

    y: Array
    middle: Array  # of both intervals. It is y itself, unless Auto chose the degree.
    confidence: Array
    prediction: Array
    extrapolated: Mask


@np.errstate(all="ignore")
def one_degree_higher(fit: "Fit") -> "Fit | None":
    """For a degree that Auto chose, the fit with one more under the same weights, if there is one.

    Auto drops a term that the data do not clearly show, and bands without it would take it to be
    exactly zero.
    """
    model, degree, data = fit.spec.model, fit.solution.degree, fit.output.data
    if degree is None or model.options.get("degree") != "auto" or not fit.has_errors:
        return None
    solve = LinearSolver(fit.domain, fit.spec, BASES[model.kind], options_of(model), data.bases)
    problem = fit.solved or fit.weights.problem
    column = fit.output.index if len(problem.ys) > 1 else 0
    try:
        solution = solve(problem, column, replace(fit.solution, degree=degree + 1))
        if fit.robust:
            solution = without_robust_weights(solution, fit.weights.problem)
    except CurvefitError:
        return None
    fixed = structs.replace(model, options={**model.options, "degree": degree + 1})
    spec = structs.replace(fit.spec, model=fixed)
    higher = replace(fit, spec=spec, estimation=Estimation.of(solution, fit.n))
    return higher if higher.dof >= 1 and higher.has_errors else None


class Bands:
    """A view of one fit. The fit keeps what is slow to work out, and does so only when asked."""

    def __init__(self, fit: "Fit") -> None:
        self._fit = fit
        self.source = fit.one_degree_higher or fit  # the fit whose errors the bands take

    @property
    def mismatch(self) -> Mismatch | None:
        return self.source.mismatch

    @property
    def reading_quantile(self) -> float:
        """t for a new reading. The scatter model is worth about half the degrees of freedom."""
        fit = self.source
        own_dof = fit.n - fit.solution.parameter_count  # the model is of this curve's scatter alone
        return t_quantile((1 + fit.spec.level) / 2, own_dof / 2) if self.mismatch else fit.quantile

    @np.errstate(all="ignore")
    def reading_sd(self, x: Inputs, values: Array) -> Array:
        """The scatter of one new reading where the curve has `values`."""
        fit = self.source
        if self.mismatch:
            return self.mismatch.scatter.sd(values + fit.output.offset)
        return fit.unit_sd * (fit.weights.reading_spread or fit.weights.spread)(x, values)

    def comparison_sd(self, x: Inputs) -> Array:
        """The error of the fit's own curve, as a new reading is compared with it."""
        sd = self._source_sd(x)
        if self.source is self._fit:
            return sd
        return np.hypot(sd, self.source.values(x) - self._fit.values(x))

    @np.errstate(all="ignore")
    def _source_sd(self, x: Inputs) -> Array:
        """A new reading loses the same blank, whose error cancels as far as the curve follows."""
        fit, mismatch = self.source, self.mismatch
        if not fit.has_errors:
            return np.full(len(x[0]), np.nan)

        def sd(part: Inputs) -> Array:
            terms = whitened(fit, part)
            own = length(mismatch.root.T @ terms) if mismatch else length(terms) * fit.error_scale
            if (effect := fit.blank_effect) is None:
                return own
            expected = fit.unit_sd * effect.spread
            if mismatch:
                expected = mismatch.scatter.sd(np.array([each.mean for each in effect.blank.parts]))
            left = effect.blank.shares(fit.values(part)) - effect.shift.T @ terms
            return np.hypot(own, length(left * effect.errors(expected)[:, None]))

        return in_blocks(sd, x)

    @np.errstate(all="ignore")
    def predict(self, x: Inputs, new_points: bool) -> Prediction:
        fit, y = self.source, self._fit.values(x)
        middle = y if fit is self._fit else fit.values(x)
        confidence = prediction = np.full(len(y), np.nan)
        if fit.has_errors:
            sd = in_blocks(lambda part: length(fit.error_root.T @ whitened(fit, part)), x)
            confidence = fit.quantile * sd
        if fit.has_errors and new_points:
            sd = np.hypot(self._source_sd(x), self.reading_sd(x, middle))
            prediction = self.reading_quantile * sd
        outside = [(v < lo) | (v > hi) for v, (lo, hi) in zip(x, fit.domain.ranges, strict=True)]
        return Prediction(y, middle, confidence, prediction, np.any(outside, axis=0))
