"""The lack-of-fit test and the runs test."""

import math
from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, Indices
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.diagnostics.influence import is_exact
from curvefit_app.fitting.distributions import f_tail
from curvefit_app.fitting.result import Fit
from curvefit_app.progress import checkpoint

_EXACT_RUNS = 400


@dataclass(frozen=True)
class LackOfFit:
    f: float
    dof: float
    pure_dof: int
    p: float

    @property
    def share(self) -> float:
        """The part of the residual sum of squares that the curve's shape accounts for."""
        return (self.f - 1) * self.dof / (self.f * self.dof + self.pure_dof)


@dataclass(frozen=True)
class Runs:
    runs: int
    above: int
    below: int
    p: float  # the chance of this many runs or fewer

    @property
    def expected(self) -> float:
        return 1 + 2 * self.above * self.below / (self.above + self.below)


def by_level(levels: Indices, values: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Each level's weighted mean, its total weight, and the weighted squares about that mean."""
    total = np.bincount(levels, weights)
    mean = np.bincount(levels, weights * values) / np.where(total > 0, total, 1)
    squares = np.bincount(levels, weights * (values - mean[levels]) ** 2)
    return mean, np.asarray(total, float), np.asarray(squares, float)


def _levels(fit: Fit) -> tuple[int, Array, Array, Array]:
    """How many rows count, and `by_level` of their residuals."""
    if is_exact(fit, fit.robust.weights > 0 if fit.robust else slice(None)):
        raise CurvefitError("The points lie exactly on the curve, so there is nothing to test.")
    root = np.ones(fit.n) if fit.root_weights is None else fit.root_weights
    weights = (root / root.max()) ** 2 * (fit.robust.weights > 0 if fit.robust else 1)
    levels = fit.domain.levels
    checkpoint()
    mean, total, squares = by_level(levels, fit.residuals / np.abs(fit.residuals).max(), weights)
    checkpoint()
    used = total > 0
    return int(np.count_nonzero(weights)), mean[used], total[used], squares[used]


def lack_of_fit(fit: Fit) -> LackOfFit:
    """The F test of the level means' distance from the curve against the replicates' scatter."""
    count, mean, total, squares = _levels(fit)
    dof, pure_dof = len(mean) - fit.solution.parameter_count, count - len(mean)
    misfit, pure = float(total @ mean**2), float(squares.sum())
    if not pure_dof:
        raise CurvefitError("The lack-of-fit test needs replicates: several readings at one x.")
    if dof < 1e-9:
        raise CurvefitError("The lack-of-fit test needs more x values than coefficients.")
    if pure <= 1e-20 * misfit:
        raise CurvefitError("The replicates are identical, so they give no scatter to test with.")
    f = misfit / dof / (pure / pure_dof)
    return LackOfFit(f, dof, pure_dof, f_tail(f, dof, pure_dof))


def runs(fit: Fit) -> Runs:
    """The Wald–Wolfowitz test of the residuals' signs along x. Replicates count as their mean."""
    if len(fit.domain.x) > 1:
        raise CurvefitError("The runs test needs one x column to put the residuals in order.")
    mean = _levels(fit)[1]
    signs = mean[np.abs(mean) > 1e-9] > 0
    above, below = int(signs.sum()), int((~signs).sum())
    if not (above and below):
        raise CurvefitError("The runs test needs x values on both sides of the curve.")
    count = 1 + int(np.count_nonzero(signs[1:] != signs[:-1]))
    return Runs(count, above, below, _at_most(count, above, below))


def _at_most(count: int, above: int, below: int) -> float:
    """The chance of `count` runs or fewer, if every order of the signs is as likely."""
    size, pairs = above + below, 2 * above * below
    if min(above, below) > _EXACT_RUNS:
        sd = math.sqrt(pairs * (pairs - size) / (size * size * (size - 1)))
        return math.erfc((1 + pairs / size - count - 0.5) / sd / math.sqrt(2)) / 2
    ways = sum(
        math.comb(a - 1, runs // 2 - 1) * math.comb(b - 1, (runs - 1) // 2)
        for runs in range(2, count + 1)
        for a, b in ((above, below), (below, above))
    )
    return ways / math.comb(size, above)
