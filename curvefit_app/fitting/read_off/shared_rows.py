"""The error of the gap between two fits that have rows in common.

To first order each curve is a weighted sum of its rows' y, so a row that is in both moves both.
The gap's variance is Σ (a − b)²·σ² over the rows, where a and b are a row's weights in the sums.
"""

import numpy as np

from curvefit_app.arrays import Array, Indices, blocks, length, take
from curvefit_app.fitting.read_off.measurement import error_terms
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.uncertainty.tangent import whitened


class SharedRows:
    """Two fits with errors, whose rows were chosen from one list of observations."""

    def __init__(self, first: Fit, second: Fit) -> None:
        self._fits = first, second
        count = first.n + len(first.output.lost)
        places = np.full((2, count), -1)  # of each observation among each fit's rows
        log_sds = np.zeros((2, count))
        for i, fit in enumerate(self._fits):
            used = np.delete(np.arange(count), fit.output.lost)
            places[i, used] = np.arange(fit.n)
            root = 1.0 if fit.root_weights is None else fit.root_weights
            log_sds[i, used] = np.log(max(fit.error_scale, 1e-300) / root)
        shared = (places >= 0).all(axis=0)
        # A row has one σ. It is taken from the closer fit, as the other's includes its misfit.
        closer = int(log_sds[:, shared].sum(axis=1).argmin())
        rescaled = np.where(shared, np.exp(log_sds[closer] - log_sds), 1.0)
        source = np.where(shared, closer, places[1] >= 0)  # the fit that gives each row its σ
        looser = 1 - closer
        if 2 * shared.sum() > self._fits[looser].n:  # so its other rows' σ are too large as well
            rescaled[looser, ~shared] = np.exp(np.log(rescaled[looser, shared]).mean())
            source[:] = closer
        self.dofs = np.array([fit.interval_dof for fit in self._fits])

        self._sizes = [len(whitened(fit, take(fit.domain.x, slice(1)))) for fit in self._fits]
        # The rows whose σ comes from each fit are reduced to a triangle, which keeps their sums.
        self._triangles: list[Array] = [np.zeros((0, sum(self._sizes)))] * 2
        self._unexplained = [np.eye(size) for size in self._sizes]
        for rows in blocks(count):
            loads = [_loads(fit, places[i, rows]) for i, fit in enumerate(self._fits)]
            for unexplained, own in zip(self._unexplained, loads, strict=True):
                unexplained -= own @ own.T
            gap = np.vstack([loads[0] * rescaled[0, rows], -loads[1] * rescaled[1, rows]]).T
            for i, triangle in enumerate(self._triangles):
                stacked = np.vstack([triangle, gap[source[rows] == i]])
                self._triangles[i] = np.asarray(np.linalg.qr(stacked, "r"))

    def errors(self, x: Array) -> Array:
        """The gap's two independent standard errors, which go with `dofs`, as [part, point]."""
        terms = [error_terms(fit, x) for fit in self._fits]
        of_rows = [own[:size] for own, size in zip(terms, self._sizes, strict=True)]
        blanks = [own[size:] for own, size in zip(terms, self._sizes, strict=True)]
        if blanks[0].shape == blanks[1].shape:  # the same blank was taken off both
            blanks = [blanks[0] - blanks[1], blanks[1][:0]]
        parts = []
        for i, own in enumerate(of_rows):
            # What other curves add through a shared parameter is independent of these rows.
            sizes, directions = np.linalg.eigh(self._unexplained[i])
            rest = (directions * np.sqrt(np.where(sizes > 1e-6, sizes, 0))).T @ own
            parts.append(length(np.r_[self._triangles[i] @ np.vstack(of_rows), rest, blanks[i]]))
        return np.array(parts)


def _loads(fit: Fit, places: Indices) -> Array:
    """How an error of one σ in each row moves each of the fit's error terms; 0 at a place of −1."""
    solved = fit.solved or fit.weights.problem
    root = 1.0 if solved.root is None else solved.root[places]
    return np.nan_to_num(whitened(fit, take(solved.domain.x, places))) * root * (places >= 0)
