"""The scatter model, variance = a² + b²·signal², fitted by restricted maximum likelihood (REML)."""

import math
from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array

_GRID = 17
_BINS = 256
_ZOOMS = 4  # each narrows the grid eightfold
_BEYOND = 30  # with a/b this far outside the signals, a or b has no effect and is taken as 0


@dataclass(frozen=True)
class Scatter:
    """The SD of one reading. A signal is a value of y before any blank is subtracted."""

    constant: float  # a
    proportional: float  # b
    floor: float  # a smaller signal counts as this, so that no reading is taken to be exact

    def sd(self, signal: Array) -> Array:
        return np.hypot(self.constant, self.proportional * np.maximum(np.abs(signal), self.floor))

    def __str__(self) -> str:
        return (
            f"variance = a² + b²·ŷ² by REML, a = {self.constant:.3g}, b = {self.proportional:.3g}"
        )


@dataclass(frozen=True, eq=False)
class Deviations:
    """What scatter is judged by: residuals from a curve, or of replicates from their means."""

    sizes: Array  # a residual, or the root of a level's sum of squares
    counts: Array  # the degrees of freedom in each
    terms: Array  # independent rows, which are refitted under each trial's weights

    def deviances(self, spreads: Array) -> tuple[Array, Array]:
        """Try SDs in proportion to each row of `spreads`.

        Gives −2 × the restricted log-likelihood, and the factor that turns the row into SDs.
        """
        columns = np.vstack([self.terms, self.sizes]).T / spreads[:, :, None]
        diagonal = np.abs(np.linalg.diagonal(np.linalg.qr(columns, "r")))
        dof, rest = self.counts.sum() - len(self.terms), diagonal[:, -1]
        logs = np.log(spreads) @ self.counts + np.log(diagonal[:, :-1]).sum(axis=1)
        return 2 * (dof * np.log(rest) + logs), rest / math.sqrt(dof)


@np.errstate(all="ignore")
def fit_scatter(deviations: Deviations, signal: Array) -> tuple[Scatter, float]:
    """The most likely scatter, and its deviance. Only the ratio a/b needs a search."""
    unit = float(np.abs(signal).max()) or 1.0
    sizes = np.abs(signal) / unit
    floor = float(sizes.min(where=sizes > 1e-12, initial=1.0)) / 2
    sizes = np.maximum(sizes, floor)
    low, high = math.log(floor / _BEYOND), math.log(_BEYOND)
    rough, heights = deviations, sizes
    if len(sizes) > _BINS and not len(deviations.terms):
        rough, heights = _binned(deviations, sizes)
    for _ in range(_ZOOMS):
        logs = np.linspace(low, high, _GRID)
        best = int(rough.deviances(np.hypot(np.exp(logs)[:, None], heights))[0].argmin())
        low, high = logs[max(best - 1, 0)], logs[min(best + 1, _GRID - 1)]
    a, b = np.array([1.0, 0.0, math.exp(logs[best])]), np.array([0.0, 1.0, 1.0])
    deviances, factors = deviations.deviances(np.hypot(a[:, None], b[:, None] * sizes))
    best = int((deviances <= deviances.min() + 1e-9).argmax())  # a tie goes to the simpler
    factor = float(factors[best])
    found = Scatter(factor * float(a[best]), factor * float(b[best]) / unit, floor * unit)
    return found, float(deviances[best])


def _binned(deviations: Deviations, signal: Array) -> tuple[Deviations, Array]:
    """Pool the deviations of nearly equal signals, so that the search is quick at any size."""
    logs = np.log(signal / signal.min())
    bins = (logs * (_BINS / (logs.max() or 1.0))).astype(np.intp)
    shares = deviations.sizes / (np.abs(deviations.sizes).max() or 1.0)
    sums = [deviations.counts, shares**2, deviations.counts * signal**2]
    pooled = np.array([np.bincount(bins, each) for each in sums])
    counts, squares, heights = pooled[:, pooled[0] > 0]
    found = Deviations(np.sqrt(squares), counts, np.empty((0, len(counts))))
    return found, np.sqrt(heights / counts)
