"""A subtracted blank's error. It is the same in every row, so it does not average out.

The 0% control of a percentage is such a blank, and the 100% control is a second one.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from curvefit_app.arrays import Array, length
from curvefit_app.fitting.uncertainty.tangent import tangent_of

if TYPE_CHECKING:
    from curvefit_app.fitting.result import Fit

_EXPECTED_DOF = 4  # what the standards' word on a blank's scatter is worth, in further blanks


@dataclass(frozen=True)
class Blank:
    """The readings whose mean has been subtracted from y."""

    mean: float
    count: int
    variance: float  # of one reading; ignored if there is only one
    hundred: "Blank | None" = None  # for a percentage, the other control, on the same scale

    @classmethod
    def of(cls, readings: Array) -> "Blank":
        ordered = np.sort(readings)  # so that the rows' order cannot change a digit
        variance = float(ordered.var(ddof=1)) if len(ordered) > 1 else math.nan
        return cls(float(ordered.mean()), len(ordered), variance)

    @property
    def parts(self) -> tuple["Blank", ...]:
        return (self, self.hundred) if self.hundred else (self,)

    def shares(self, values: Array) -> Array:
        """How far these values of y move with an error of 1 in each part's mean, a row a part."""
        if self.hundred:
            return np.array([1 - values / 100, values / 100])
        return np.ones((1, len(values)))

    def error(self, expected_sd: float) -> float:
        """The mean's standard error, given the SD that the standards lead one to expect.

        Two or three blanks say little about their own scatter, so the two are pooled.
        """
        dof = self.count - 1
        own = math.sqrt(dof * self.variance) if dof else 0.0
        pooled = math.hypot(own, math.sqrt(_EXPECTED_DOF) * expected_sd)
        return pooled / math.sqrt((dof + _EXPECTED_DOF) * self.count)


@dataclass(frozen=True, eq=False)
class BlankEffect:
    """What an error in the blank does to one fit."""

    blank: Blank
    shift: Array  # of the `whitened` terms' coefficients, when a part is out by 1; a column each
    spread: Array  # 1/√w for one reading of each part
    least_sd: Array  # of one such reading, whatever the weights say
    scatter_share: float  # of the residual SD; the rest is the blank's error showing as misfit

    def errors(self, expected_sds: Array) -> Array:
        pairs = zip(self.blank.parts, expected_sds.tolist(), strict=True)
        return np.array([part.error(sd) for part, sd in pairs])

    def column(self, unit_sd: float) -> Array:
        """The blank's columns of the covariance root, in the `whitened` terms."""
        return self.shift * self.errors(np.maximum(unit_sd * self.spread, self.least_sd))


@np.errstate(all="ignore")
def blank_effect(fit: "Fit") -> BlankEffect | None:
    if (blank := fit.output.blank) is None or fit.solution.root is None:
        return None
    rows, levels = tangent_of(fit), np.array([part.mean - blank.mean for part in blank.parts])
    spread_of = fit.weights.reading_spread or fit.weights.spread
    spread = spread_of((np.zeros(len(levels)),) * len(fit.domain.x), levels)
    # 1/x weights say nothing at x = 0, so the standard that reads most alike speaks for it.
    nearest = np.abs(rows.fitted - levels[:, None]).argmin(axis=1)
    root = rows.root[nearest] if blank.hundred else rows.root.max()
    spread = np.where(spread > 0, spread, 1 / root)
    design, moved = (rows.terms * rows.root).T, (blank.shares(rows.fitted) * rows.root).T
    shift = np.asarray(np.linalg.lstsq(design, moved)[0], float)
    # A curve with no free intercept cannot follow the whole shift. Generalised least squares
    # says how much of its RSS is the part left over.
    missed, residuals = (moved - design @ shift) * spread, rows.residuals * rows.root
    along = residuals @ missed / (length(residuals) or 1.0)
    precision = np.diag([part.count for part in blank.parts]) + missed.T @ missed
    explained = 0.0 if fit.robust else float(along @ np.linalg.solve(precision, along))
    least_sd = np.zeros(len(levels))
    if fit.root_weights is not None and fit.mismatch:
        # Weights that ignore a noise floor would take the blank to be nearly exact.
        least_sd = fit.mismatch.scatter.sd(levels + blank.mean)
    return BlankEffect(blank, shift, spread, least_sd, math.sqrt(max(1 - explained, 0)))
