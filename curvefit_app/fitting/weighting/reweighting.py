"""Iteratively reweighted least squares, for weights that follow the curve and for robust fits.

Each curve of a stack is refitted until the weights that it implies are those that it was fitted
with. The curves go in step, but each has its own pace and stops on its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.errors import CurvefitError, Notice
from curvefit_app.fitting.catalogue import BASES
from curvefit_app.fitting.estimation import Estimation
from curvefit_app.fitting.linear.problem import Problem
from curvefit_app.fitting.nonlinear.points import stacked
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.rows import Output
from curvefit_app.fitting.spec import FitSpec
from curvefit_app.fitting.weighting.robust import Bisquare, bisquare, without_robust_weights
from curvefit_app.fitting.weighting.weights import Weights
from curvefit_app.progress import checkpoint

_ROUNDS = 1000
_PATIENCE, _ROBUST_PATIENCE = 25, 200  # rounds in which the steps may fail to shrink by a tenth
_CHOOSING_ROUNDS = 3  # then the degree, λ or valley is kept, or it might flip between two for ever


class Refitter(Protocol):
    """Fits some `curves` of a stack under √w[curve, point], and notes those that fail."""

    errors: dict[int, CurvefitError]

    def first_values(self, curves: Indices, root: Array | None, robust: bool) -> Array: ...

    def next_values(self, curves: Indices, root: Array, may_search: bool) -> Array: ...


@dataclass(frozen=True)
class Settled:
    """The weights that a stack ended with."""

    root: Array  # √w
    prior: Array | None  # the same without the robust fit's share
    robust: dict[int, Bisquare]


def alive(curves: Indices, errors: dict[int, CurvefitError]) -> Indices:
    return curves[~np.isin(curves, [*errors])] if errors else curves


def settle(
    fitter: Refitter,
    outputs: Sequence[Output],
    weights: Sequence[Weights],
    prior: Array | None,
    spec: FitSpec,
    tolerance: float = 1e-12,
) -> Settled:
    """Iterate from the first weights, `prior`, until the curve moves by `tolerance` of its size.

    Curves that fail are entered in `fitter.errors`. A short curve is padded with zero weights.
    """
    own_points = [slice(len(output.y)) for output in outputs]
    y, errors = stacked([output.y for output in outputs]), fitter.errors
    follow_curve, robust = weights[0].follow_curve, dict[int, Bisquare]()
    fitted, before, root = np.zeros(y.shape), np.zeros(y.shape), np.ones(y.shape)
    scale = np.ones(y.shape) if prior is None else np.array(prior)
    pace, last, change = np.ones(len(y)), np.full(len(y), np.inf), np.zeros(len(y))
    longest = np.full(len(y), 20.0)  # the most that the pace may be
    least, idle = np.full(len(y), np.inf), np.zeros(len(y), int)
    if len(going := alive(np.arange(len(y)), errors)):
        first = None if prior is None else prior[going]
        fitted[going] = fitter.first_values(going, first, spec.robust)
    for turn in range(_ROUNDS):
        checkpoint()
        if follow_curve:
            for i in going.tolist():
                spread = weights[i].spread(outputs[i].data.domain.x, fitted[i, own_points[i]])
                np.divide(1, spread, out=scale[i, own_points[i]])
            for i in np.flatnonzero(~np.isfinite(scale).all(axis=1)).tolist():
                errors.setdefault(i, _reaches_zero(spec))
        if not len(going := alive(going, errors)):
            break
        own = slice(None) if len(going) == len(y) else going  # a slice copies nothing
        size = _largest(y[own] * scale[own])
        root[own] = scale[own]
        for i, largest in zip(going.tolist(), size, strict=True) if spec.robust else ():
            robust[i] = bisquare(((y[i] - fitted[i]) * scale[i])[own_points[i]], 1e-13 * largest)
            root[i, own_points[i]] *= np.sqrt(robust[i].weights)
        step = fitter.next_values(going, root[own], turn < _CHOOSING_ROUNDS) - fitted[own]
        moved = step * scale[own]  # the rest is in place, as new memory is slow at a million rows
        moved /= np.where(size > 0, size, 1)[:, None]
        now = _largest(moved)
        # Below 1e-8, a step that no longer shrinks is the solver's own rounding.
        done = (now < tolerance) | ((last[own] <= now) & (now < 1e-8))
        if turn and not spec.robust:  # smooth weights shrink every step by about the same ratio
            done |= (now < 1e-9) & (now * now < 0.1 * tolerance * last[own]) & (last[own] < 1)
        if turn >= _CHOOSING_ROUNDS:
            # A robust fit's weights have corners, which a long step overshoots again and again.
            is_back = (np.vecdot(moved, before[own]) < 0) & (now > 0.9 * change[own])
            shorter = np.where(pace[own] > 1, np.maximum(pace[own] / 4, 1), 0.8 * pace[own])
            longest[own] = np.where(is_back, shorter.clip(0.2, longest[own]), longest[own])
            pace[own] = _aitken(pace[own], moved, before[own], now < 1e-3).clip(0.2, longest[own])
        step *= np.where(done, 0, pace[own])[:, None]
        fitted[own] += step
        before[own], change[own] = moved, now
        last[own] = np.where(pace[own] < 1.5, now, np.inf)
        gains = now < 0.9 * least[own]
        least[own], idle[own] = np.where(gains, now, least[own]), np.where(gains, 0, idle[own] + 1)
        going = going[~done & (idle[own] < (_ROBUST_PATIENCE if spec.robust else _PATIENCE))]
    if spec.weighting.kind in ("1/y", "1/y^2") and follow_curve:
        # An exponential may fall through many decades, but a sum of terms this small is rounding.
        zero = 1e-14 * np.abs(fitted).max(axis=1) if spec.model.kind in BASES else 0
        signal = fitted + np.array([output.offset for output in outputs])[:, None]
        for i in np.flatnonzero((signal.min(1) <= zero) & (signal.max(1) >= -zero)).tolist():
            errors.setdefault(i, _reaches_zero(spec))
    remedy = "turn the robust fit off" if spec.robust else "choose other weights"
    for i in np.flatnonzero(change > 1e-5).tolist():
        text = f"The weights did not settle, so there is no single answer: {remedy}."
        errors.setdefault(i, CurvefitError(text))
    return Settled(root, scale if follow_curve or prior is not None else None, robust)


def _largest(values: Array) -> Array:
    """The largest magnitude in each row."""
    return np.asarray(np.maximum(values.max(axis=1), -values.min(axis=1)))


def _aitken(pace: Array, step: Array, before: Array, may_leap: Mask) -> Array:
    """The share of `step` to take, after `pace` of the one `before` (Irons and Tuck, 1969).

    Less than the whole cures a swing to and fro. More is safe only for steps along one line.
    """
    now, along, earlier = np.vecdot(step, step), np.vecdot(step, before), np.vecdot(before, before)
    best = pace * (earlier - along) / (earlier - 2 * along + now)
    in_line = np.abs(along) > 0.999 * np.sqrt(earlier * now)
    return np.where(best > 0, np.where(may_leap & in_line, best, np.minimum(best, 1)), 1)


def settled_fit(
    output: Output, spec: FitSpec, found: Estimation, first: Weights, settled: Settled, curve: int
) -> Fit | CurvefitError:
    """The fit of one `curve` of the stack, with Huber's covariance if it is robust."""
    domain, ys = output.data.domain, (output.y,)
    own = curve, slice(domain.count)
    solved = Problem(domain, ys, settled.root[own])
    if (robust := settled.robust.get(curve)) is None:
        return Fit(output, spec, found, replace(first, problem=solved), solved=solved)
    plain = Problem(domain, ys, None if settled.prior is None else settled.prior[own])
    try:
        solution = without_robust_weights(found.solutions[0], plain)
    except CurvefitError as error:
        return error.with_traceback(None)
    if ignored := int(np.count_nonzero(robust.weights == 0)):
        if ignored > found.dof - 0.5:
            # The curve passes through all that remain, and its errors would be those of rounding.
            return CurvefitError(
                "There are too few points for a robust fit, as none would be left to judge the "
                "scatter by: turn the robust fit off, or use a simpler model."
            )
        text = f"The robust fit gives no weight to {ignored:,} of the points."
        solution = replace(solution, notices=(*solution.notices, Notice("robust-zero", text)))
    weights = replace(first, problem=plain)
    return Fit(output, spec, found.with_solutions(solution), weights, robust, solved)


def _reaches_zero(spec: FitSpec) -> CurvefitError:
    return CurvefitError(
        f"The curve reaches zero among the data, where {spec.weighting.kind.replace('^2', '²')} "
        "weights are infinite: choose other weights, or leave out the blanks."
    )
