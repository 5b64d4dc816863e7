"""Exact minimisers of |z − A·β|² + l1·Σ|βⱼ| + l2·Σβⱼ², on a small matrix A.

Coordinate descent stalls on terms as alike as powers of x. An active-set method ends in a
finite number of steps at the exact answer (feature-sign search, Lee et al. 2007).
"""

from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, Indices, Mask, blocks, length
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.linear.lasso_path import follow
from curvefit_app.progress import checkpoint

_EPS = float(np.finfo(float).eps)
_STACK_CELLS = 300_000  # of the matrices that are worked on together, so that they stay in cache


def factor(a: Array, l2: float) -> tuple[Array, Array]:
    """Q's upper rows and R, for A stacked on √l2·I.

    The ridge is never quite zero. That changes no answer, but makes a step with dependent
    columns run far along their null direction, where it meets a sign change and drops one.
    """
    ridge = np.maximum(np.sqrt(l2), 4 * _EPS * length(a))
    q, r = np.linalg.qr(np.concatenate([a, np.diag(ridge)]))
    return q[: len(a)], r


def rough_lasso(a: Array, z: Array, l1: float) -> Array:
    """A start for `minimise`, for a square A of full rank: ridge fits, each reweighted by 1/|β|."""
    sizes = length(a)
    a, ridge = a / sizes, np.diag(l1 / 2 / sizes + 1e-300)
    gram, pull, beta = a.T @ a + 8 * _EPS * np.eye(len(a)), z @ a, np.linalg.solve(a, z)
    for _ in range(6):
        before = np.abs(beta)
        beta = np.linalg.solve(before[:, None] * gram + ridge, before * pull)
    # A term that is still shrinking fast is on its way to zero.
    return np.where(np.isfinite(beta) & (np.abs(beta) > 0.9 * before), beta / sizes, 0)


def minimise(a: Array, z: Array, l1: float, l2: float, start: Array | None = None) -> Array:
    """The minimiser, for l1 > 0. A `start` only shortens the search."""
    beta = np.zeros(a.shape[1]) if start is None else start.copy()
    signs = np.sign(beta)
    sizes = length(a)
    noise = 8 * _EPS * sizes * length(z)
    traces = 256 * _EPS * length(z) / sizes
    settled = set()
    for _ in range(200 + 50 * len(beta)):
        checkpoint()
        active = np.flatnonzero(signs)
        residual = z
        if len(active):
            q, r = factor(a[:, active], l2)
            inverse = np.linalg.inv(r)
            reduced = q.T @ z - (l1 / 2) * (signs[active] @ inverse)
            target, current = inverse @ reduced, beta[active]
            # In a tie, rounding leaves a trace of a term that should be exactly zero.
            crossing = np.flatnonzero(target * signs[active] <= traces[active])
            if len(crossing):
                steps = np.nan_to_num(current[crossing] / (current - target)[crossing]).clip(0, 1)
                beta[active] += steps.min() * (target - current)
                first = active[crossing[steps == steps.min()]]
                beta[first] = signs[first] = 0
                continue
            beta[active] = target
            residual = z - q @ reduced
        pull = residual @ a
        excess = np.where(signs == 0, np.abs(pull) - (l1 / 2) * (1 + 1e-12) - noise, 0) / sizes
        # Every step lowers the objective, so only rounding can bring a sign pattern back.
        if excess.max() <= 0 or (pattern := signs.tobytes()) in settled:
            return beta
        settled.add(pattern)
        # With many terms, admitting several at a time saves most of the factorisations.
        worst = np.argsort(-excess, kind="stable")[: 1 + len(beta) // 24]
        worst = worst[excess[worst] > 0]
        signs[worst] = np.sign(pull[worst])
    raise CurvefitError("The penalised fit did not settle: raise λ, or use fewer terms.")


@dataclass(frozen=True)
class Paths:
    """Problems, along the first axis, each with a geometric fall of strengths.

    Columns of zeros are allowed, so that smaller problems can be stacked with larger ones.
    """

    a: Array
    z: Array
    l1: Array
    l2: Array
    last: Indices  # the place of the lowest strength that is needed; beyond it may come NaN

    def quickly(self, view: Array) -> tuple[Array, Mask]:
        """view·β at [problem, row of view, place], and the problems that rounding led astray."""
        a, z, l1, l2, last = self.a, self.z, self.l1, self.l2, self.last
        values, astray = np.zeros((*view.shape[:2], l1.shape[1])), np.zeros(len(a), bool)
        if not a.shape[2]:
            return values, astray
        if not l1.any():
            u, s, vt = np.linalg.svd(a, full_matrices=False)
            shrunk = (s * np.vecmat(z, u))[..., None] / (s[..., None] ** 2 + l2[:, None])
            return view @ vt.mT @ shrunk, astray
        if l2.any():
            for i in range(len(a)):
                wanted, used = slice(last[i] + 1), a[i].any(axis=0)
                values[i, :, wanted.stop :] = np.nan
                if used.any():
                    betas = _elastic_path(a[i][:, used], z[i], l1[i, wanted], l2[i, wanted])
                    values[i, :, wanted] = view[i][:, used] @ betas.T
            return values, astray
        lowest = np.take_along_axis(l1, last[:, None], axis=1)
        for part in blocks(len(a), 1 + _STACK_CELLS // a.shape[2] ** 2):
            values[part], final = follow(a[part], z[part], l1[part], last[part], view[part])
            astray[part] = ~_is_optimal(a[part], z[part], lowest[part], final[:, None])[:, 0]
        return values, astray

    def exactly(self) -> Array:
        """β at [problem, term, place]. Whatever went astray is solved again."""
        a, z, l1, terms = self.a, self.z, self.l1, self.a.shape[2]
        values, astray = self.quickly(np.broadcast_to(np.eye(terms), (len(a), terms, terms)))
        for i in np.flatnonzero(astray):
            betas, used = values[i].T[: self.last[i] + 1], a[i].any(axis=0)
            for place in np.flatnonzero(~_is_optimal(a[i], z[i], l1[i, : len(betas)], betas)):
                start = betas[place - 1, used] if place else None
                betas[place, used] = minimise(a[i][:, used], z[i], l1[i, place], 0.0, start)
        return values


def _is_optimal(a: Array, z: Array, l1: Array, betas: Array) -> Mask:
    """Whether each row of β meets the lasso's optimality (KKT) conditions."""
    half, sizes, z = l1[..., None] / 2, np.abs(a).max(axis=-2, keepdims=True), z[..., None, :]
    pull = (z - betas @ a.mT) @ a
    miss = np.where(betas != 0, np.abs(pull - half * np.sign(betas)), np.abs(pull) - half)
    noise = 128 * _EPS * (np.abs(betas) @ sizes.mT + np.abs(z).max(-1, keepdims=True)) * sizes
    # A path is only cross-validated and plotted, so an error of 1 in 10⁴ in λ is harmless.
    return np.asarray((miss <= 1e-4 * half + noise).all(axis=-1))


def _elastic_path(a: Array, z: Array, l1: Array, l2: Array) -> Array:
    """A full search runs only where a term enters or leaves; one SVD serves the λ between."""
    betas, done = np.zeros((len(l1), a.shape[1])), 0
    while done < len(l1):
        betas[done] = minimise(a, z, l1[done], l2[done], betas[max(done - 1, 0)])
        signs = np.sign(betas[done])
        done += 1
        # Among many terms the signs seldom hold for long enough to repay an SVD.
        if len(signs) < 40 or (done > 1 and (np.sign(betas[done - 2]) == signs).all()):
            betas[done:], holds = _with_signs(a, z, signs, l1[done:], l2[done:])
            done += int(np.append(holds, False).argmin())
    return betas


def _with_signs(a: Array, z: Array, signs: Array, l1: Array, l2: Array) -> tuple[Array, Mask]:
    """For each (l1, l2), the minimiser assuming these signs, and whether that assumption holds."""
    active, half, betas = signs != 0, l1[:, None] / 2, np.zeros((len(l1), len(signs)))
    u, s, vt = np.linalg.svd(a[:, active], full_matrices=False)
    inner = (s * (z @ u) - half * (vt @ signs[active])) / (s * s + l2[:, None])
    betas[:, active] = inner @ vt
    pull = (z - (inner * s) @ u.T) @ a[:, ~active]
    holds = (betas[:, active] * signs[active] > 0).all(axis=1) & (np.abs(pull) <= half).all(axis=1)
    return betas, holds
