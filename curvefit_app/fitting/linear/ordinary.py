"""Least squares with no penalty, by QR. A small fit is then improved by iterative refinement."""

from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, length, take
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.linear.basis import Basis, LinearCurve
from curvefit_app.fitting.linear.doubledouble import DoubleDouble, two_product
from curvefit_app.fitting.linear.problem import Problem, check_sizes, out_of_range, sum_of_squares
from curvefit_app.fitting.linear.reduction import pilot_size
from curvefit_app.fitting.solution import Solution

_REFINED_ROWS = 5_000
_REFINED_CELLS = 120_000
_SLOW_WORK = 2e9  # rows × terms², at which collinear terms take about half a second to reduce
_EPS = float(np.finfo(float).eps)


@dataclass(frozen=True)
class _InverseFactor:
    """What all outputs share: R⁻¹, and how ill-conditioned R is."""

    inverse: Array
    condition: float
    shown_inverse: Array
    bound: Array  # the most that each coefficient shown can be, for a signal of length 1


def invert(basis: Basis, r: Array) -> tuple[Array, float] | None:
    """R⁻¹ and its condition, or None if the terms cannot be told apart."""
    if not np.diag(r).all():
        return None
    inverse = np.asarray(np.linalg.inv(r), float)
    condition = float(np.linalg.norm(inverse * length(r)[:, None]))
    return (inverse, condition) if condition * term_noise(basis) < 1 else None


def term_noise(basis: Basis) -> float:
    """The terms' relative rounding error. It is larger for inputs far from zero, and can then
    make collinear inputs look distinct."""
    domain = basis.domain
    far = max(abs(m) / h for m, h in zip(domain.middles, domain.halves, strict=True))
    return 64 * _EPS * (1 + far * (len(domain.x) > 1))


def solve_ordinary(problem: Problem, output: int, basis: Basis, polish: bool) -> Solution:
    if problem.domain.count * basis.size**2 > _SLOW_WORK:
        if len(problem.domain.x) == 1 and problem.domain.level_count < basis.size:
            raise _collinearity_error(basis, np.empty(0))
        if not basis.is_banded:
            _refuse_if_plainly_collinear(problem, basis)
    triangle = problem.triangle(basis)

    def factor() -> _InverseFactor:
        if (found := invert(basis, triangle.r)) is None:
            raise _collinearity_error(basis, triangle.r)
        shown_inverse = basis.to_shown @ found[0]
        return _InverseFactor(*found, shown_inverse, length(shown_inverse, axis=1))

    factored: _InverseFactor = problem.derived.get(("factored", basis), factor)
    z = triangle.z[:, output]
    signal = float(length(z))
    check_sizes(factored.bound, signal)
    internal, leftover = DoubleDouble(factored.inverse @ z), float(triangle.leftover[output])
    count = problem.domain.count
    if polish and count <= _REFINED_ROWS and count * basis.size <= _REFINED_CELLS:
        internal, leftover = _refine(problem, output, basis, factored, internal.high, leftover)
        shown = basis.exactly_shown(internal)
        # Data that lie exactly on a curve should give 0, not the 32nd digit's rounding.
        if not leftover:
            shown[np.abs(shown) / factored.bound < 1e-28 * signal] = 0
    else:
        shown = basis.to_shown @ internal.high
    return Solution(
        curve=LinearCurve(basis, internal.high),
        names=basis.names,
        terms=basis.terms,
        coefficients=shown,
        rss=sum_of_squares(leftover, signal),
        parameter_count=basis.size,
        root=factored.inverse,
        coefficient_root=factored.shown_inverse,
        templates=lambda: basis.templates(shown, internal.high),
        through_origin=not basis.intercept,
        degree=basis.degree,
    )


def _refuse_if_plainly_collinear(problem: Problem, basis: Basis) -> None:
    """Look in a sample for a sum of terms that vanishes, and refuse if it does in every row."""
    if (pilot := problem.pilot(basis)) is None or not np.isfinite(pilot.r).all():
        return
    lengths = length(pilot.r)
    lengths[lengths == 0] = 1
    for size in (min(64, basis.size), basis.size):  # a sum of few terms is quicker to try
        _, sizes, directions = np.linalg.svd((pilot.r / lengths)[:size, :size])
        if sizes[-1] > term_noise(basis):
            continue
        null = np.pad(directions[-1], (0, basis.size - size)) / lengths
        left = LinearCurve(basis, null).values(problem.domain.x)
        if problem.root is not None:
            left *= problem.root
        sampled_share = pilot_size(basis.size) / problem.domain.count
        if np.linalg.norm(left) * sampled_share**0.5 < term_noise(basis) / 2:
            raise _collinearity_error(basis, pilot.r)


def _refine(
    problem: Problem,
    output: int,
    basis: Basis,
    factored: _InverseFactor,
    start: Array,
    leftover: float,
) -> tuple[DoubleDouble, float]:
    """Iterative refinement (Björck 1967), with the terms, residual and BᵀWr in double-double."""
    design = problem.precise_design(basis)
    y, root, inverse = problem.ys[output], problem.root, factored.inverse
    internal = DoubleDouble(start, np.zeros_like(start))
    for _ in range(1 if factored.condition < 1e3 else 4):
        column = DoubleDouble(internal.high[:, None], np.asarray(internal.low)[:, None])
        residual = DoubleDouble(y) - (design * column).sum(axis=0)
        weighted = residual if root is None else residual * two_product(root, root)
        step = inverse @ (inverse.T @ (design * weighted).sum(axis=1).high)
        if not np.isfinite(step).all():
            return DoubleDouble(start), leftover
        internal = internal + DoubleDouble(step)
    scale = 1.0 if root is None else root
    leftover = float(length((residual.high - step @ design.high) * scale))
    return internal, leftover if leftover > 1e-27 * np.abs(y * scale).max() else 0.0


def _collinearity_error(basis: Basis, r: Array) -> CurvefitError:
    """Say why the terms have no single solution, and which ones are involved."""
    domain, terms = basis.domain, listing(basis.terms)
    for label, (low, high) in zip(domain.labels, domain.ranges, strict=True):
        if low == high and len(domain.x) == 1 and domain.count > 1:
            return CurvefitError(
                f"{label} is constant ({low:g} in every row used), so the terms {terms} "
                "cannot be told apart."
            )
    if domain.level_count < basis.size:
        points = "points" if domain.level_count == domain.count else "distinct x values"
        penalty = " or turn on regularisation" if domain.level_count > 1 else ""
        return CurvefitError(
            f"Too few {points}: the {basis.size} terms {terms} need at least {basis.size} and "
            f"there {'is' if domain.level_count == 1 else 'are'} {domain.level_count}, so "
            f"{basis.remedy}{penalty}."
        )
    lengths = length(r)
    lengths[lengths == 0] = 1
    _, sizes, directions = np.linalg.svd(r / lengths)
    null = directions[sizes <= max(sizes[-1], term_noise(basis))] / lengths
    shown = np.abs(null @ basis.to_shown.T) * length(r @ basis.to_internal).clip(1e-300)
    involved = (shown > 1e-7 * shown.max(axis=1, keepdims=True)).any(axis=0)
    names = [basis.terms[i] for i in np.flatnonzero(involved)]
    flat = [a for a, (lo, hi) in zip(domain.labels, domain.ranges, strict=True) if lo == hi]
    if flat and len(names) > 1:
        return CurvefitError(
            f"{flat[0]} is constant, so the terms {listing(names)} cannot be told apart: "
            "leave that input out."
        )
    if len(names) == 1 and basis.design(take(domain.x, slice(64)))[involved].any():
        return out_of_range()  # its weights have made it vanish
    if len(names) == 1:
        return CurvefitError(f"The term {names[0]} is zero in every row used, so remove it.")
    return CurvefitError(
        f"The terms {listing(names)} are collinear: these data cannot tell them apart, so "
        f"{basis.remedy if len(domain.x) == 1 else 'remove one'} or turn on regularisation."
    )
