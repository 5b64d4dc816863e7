"""Profile intervals under errors in x, with the true positions refitted too.

An end is the farthest that a value can go while χ², least over the positions, stays within its
limit. That is a smooth problem with one constraint, which SLSQP solves from the symmetric end.
"""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from curvefit_app.arrays import Array, length
from curvefit_app.fitting.estimation import ProfileRequest
from curvefit_app.fitting.nonlinear.profiles.profiler import StackProfiler
from curvefit_app.fitting.nonlinear.profiles.quantities import REPORTED_ORIGIN, Quantities
from curvefit_app.fitting.nonlinear.reporting import ORIGIN_MOVED
from curvefit_app.fitting.nonlinear.separable import FittedCurve
from curvefit_app.fitting.nonlinear.x_origin import ORIGIN
from curvefit_app.fitting.weighting.true_positions import from_lowest, lowest_position, nearest
from curvefit_app.progress import checkpoint

if TYPE_CHECKING:
    from curvefit_app.fitting.result import Fit

_MOST_ROWS = 2_000  # with more, the curve moves so little that the positions hardly do
_UNDEFINED = 1e6  # the rise in χ² that stands for a curve with no value at some point


@np.errstate(all="ignore")
def with_positions_refitted(fit: "Fit", request: ProfileRequest, held: Array) -> Array:
    """`held` has the ends with the positions held. Open ones stay, and any that are not found."""
    profiler, curve = fit.estimation.profiler, fit.solution.curve
    if not (isinstance(profiler, StackProfiler) and isinstance(curve, FittedCurve)):
        return held
    if request.match_errors or fit.n > _MOST_ROWS:
        return held
    region, ends = _Region(fit, curve, profiler, request.margin), held.copy()
    for row, (name, (value, _)) in enumerate(request.wanted.items()):
        if name not in region.quantities.names or not np.isfinite(value):
            continue
        place = region.quantities.names.index(name)
        for column in np.flatnonzero(np.isfinite(held[row])):
            checkpoint()
            side = 1 if column else -1
            if region.quantities.is_log[place]:
                end = value * np.exp(region.reach(place, side * np.sign(value)))
            else:
                end = value + region.reach(place, side)
            if np.isfinite(end):
                ends[row, column] = end
    return ends


class _Region:
    """The parameters within the limit, as steps z from the fit. It is about the ball |z| ≤ 1."""

    def __init__(
        self, fit: "Fit", curve: FittedCurve, profiler: StackProfiler, margin: float
    ) -> None:
        data, root = fit.output.data, fit.solution.root
        assert data.x_sd is not None and data.column is not None
        assert root is not None and fit.solved is not None
        self._curve, self._margin, self._steps = curve, margin, root * margin
        self._points = data.domain.x[0], fit.y, data.x_sd, data.column
        self._positions, self._lowest = fit.solved.domain.x[0], lowest_position(fit.spec.model)
        self._best = np.array([curve.parameters[name] for name in curve.model.names])
        self._least = fit.estimation.objective
        self.quantities = Quantities(profiler.definition, curve.model)
        is_moved = all(notice.code != ORIGIN_MOVED for notice in fit.solution.notices)
        self._origin = curve.parameters.get(ORIGIN, 0) if is_moved else 0
        bounds = profiler.problem.single(fit.estimation.place).bounds
        self._bounds = np.array([bounds.get(n, (-np.inf, np.inf)) for n in curve.model.names]).T

    def _parameters(self, z: Array) -> dict[str, float]:
        moved = zip(self._curve.model.names, self._best + self._steps @ z, strict=True)
        return {**self._curve.parameters, **dict(moved)}

    def _quantity(self, place: int, z: Array) -> tuple[float, Array]:
        """With its gradient in z."""
        given = self._parameters(z) | {REPORTED_ORIGIN: self._origin}
        values, gradients = self.quantities.at({n: np.array([v]) for n, v in given.items()}, 1)
        return values[0, place], gradients[0, place] @ self._steps

    def _rise(self, z: Array) -> tuple[float, Array]:
        """Of χ², as a share of that allowed, with its gradient in z."""
        x, y, sx, sy = self._points
        curve = replace(self._curve, parameters=self._parameters(z))
        u = nearest(from_lowest(curve, self._lowest), self._positions, x, y, sx, sy).u
        misses = (y - curve.values((u,))) / sy
        chi_squared = misses @ misses + np.sum(((x - u) / np.where(sx > 0, sx, 1)) ** 2)
        if not np.isfinite(chi_squared):
            return _UNDEFINED, z
        # Each position is at its own minimum, so its move adds nothing to the gradient.
        gradient = -2 * curve.gradient((u,)) @ (misses / sy) @ self._steps
        return float(chi_squared - self._least) / self._margin**2, gradient / self._margin**2

    def reach(self, place: int, side: float) -> float:
        """How far a quantity can move from its fitted value; NaN if the search fails."""
        from scipy.optimize import LinearConstraint, minimize  # slow to load

        fitted, gradient = self._quantity(place, np.zeros(self._steps.shape[1]))
        if not (size := side * float(length(gradient))):
            return np.nan
        rise = lru_cache(1)(lambda *z: self._rise(np.array(z)))

        def shortfall(z: Array) -> tuple[float, Array]:
            value, gradient = self._quantity(place, z)
            return (fitted - value) / size, -gradient / size

        limits: list[object] = [
            {"type": "ineq", "fun": lambda z: 1 - rise(*z)[0], "jac": lambda z: -rise(*z)[1]}
        ]
        if (bounded := np.isfinite(self._bounds).any(axis=0)).any():
            errors = length(self._steps, axis=1)[bounded] + 1e-300
            room = (self._bounds - self._best)[:, bounded] / errors
            limits.append(LinearConstraint(self._steps[bounded] / errors[:, None], *room))
        start, options = gradient / size, {"maxiter": 40, "ftol": 1e-7}
        found = minimize(
            shortfall, start, method="SLSQP", jac=True, constraints=limits, options=options
        )
        return float(-found.fun * size) if found.success and found.fun < 0 else np.nan
