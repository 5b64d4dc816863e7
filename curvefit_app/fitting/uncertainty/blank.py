"""A subtracted blank's error. It is the same in every row, so it does not average out."""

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

    @classmethod
    def of(cls, readings: Array) -> "Blank":
        ordered = np.sort(readings)  # so that the rows' order cannot change a digit
        variance = float(ordered.var(ddof=1)) if len(ordered) > 1 else math.nan
        return cls(float(ordered.mean()), len(ordered), variance)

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
    shift: Array  # of the `whitened` terms' coefficients, when every y rises by 1
    spread: float  # 1/√w for one blank reading
    least_sd: float  # of one blank reading, whatever the weights say
    scatter_share: float  # of the residual SD; the rest is the blank's error showing as misfit

    def column(self, unit_sd: float) -> Array:
        """The blank's column of the covariance root, in the `whitened` terms."""
        return self.shift * self.blank.error(max(unit_sd * self.spread, self.least_sd))


@np.errstate(all="ignore")
def blank_effect(fit: "Fit") -> BlankEffect | None:
    if (blank := fit.output.blank) is None or fit.solution.root is None:
        return None
    rows, zero = tangent_of(fit), np.zeros(1)
    spread = float(fit.weights.spread((zero,) * len(fit.domain.x), zero)[0])
    if not spread > 0:  # 1/x weights say nothing at x = 0, so the nearest standard speaks for it
        spread = 1 / float(rows.root.max())
    design = (rows.terms * rows.root).T
    shift = np.asarray(np.linalg.lstsq(design, rows.root)[0], float)
    # A curve with no free intercept cannot follow the whole shift. Generalised least squares
    # says how much of its RSS is the part left over.
    missed, residuals = (rows.root - design @ shift) * spread, rows.residuals * rows.root
    along = float(missed @ residuals / (length(residuals) or 1.0))
    explained = 0.0 if fit.robust else along**2 / (blank.count + float(missed @ missed))
    least_sd = 0.0
    if fit.root_weights is not None and fit.mismatch:
        # Weights that ignore a noise floor would take the blank to be nearly exact.
        least_sd = float(fit.mismatch.scatter.sd(np.array(blank.mean)))
    return BlankEffect(blank, shift, spread, least_sd, math.sqrt(max(1 - explained, 0)))
