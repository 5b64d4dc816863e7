"""Exact minimisers of |z − A·β|² + l1·Σ|βⱼ| + l2·Σβⱼ², on a small matrix A.

Coordinate descent stalls on terms as alike as powers of x. An active-set method ends in a
finite number of steps at the exact answer.
"""

import numpy as np

from curvefit_app.arrays import Array, length
from curvefit_app.errors import CurvefitError
from curvefit_app.progress import checkpoint

_EPS = float(np.finfo(float).eps)


def factor(a: Array, l2: float) -> tuple[Array, Array]:
    """Q's upper rows and R, for A stacked on √l2·I.

    The ridge is never quite zero. That changes no answer, but makes a step with dependent
    columns run far along their null direction, where it meets a sign change and drops one.
    """
    ridge = np.maximum(np.sqrt(l2), 4 * _EPS * length(a))
    q, r = np.linalg.qr(np.concatenate([a, np.diag(ridge)]))
    return q[: len(a)], r


def minimise(a: Array, z: Array, l1: float, l2: float, start: Array | None = None) -> Array:
    """The minimiser. A `start` shortens the search and does not change where it ends."""
    if l1 == 0:
        q, r = factor(a, l2)
        return np.asarray(np.linalg.solve(r, q.T @ z), float)
    beta = np.zeros(a.shape[1]) if start is None else start.copy()
    signs = np.sign(beta)
    sizes = length(a)
    noise = 8 * _EPS * sizes * length(z)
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
            crossing = np.flatnonzero(target * signs[active] <= 0)
            if len(crossing):
                steps = np.nan_to_num(current[crossing] / (current - target)[crossing])
                beta[active] += steps.min() * (target - current)
                first = active[crossing[steps.argmin()]]
                beta[first] = signs[first] = 0
                continue
            beta[active] = target
            residual = z - q @ reduced
        pull = residual @ a
        excess = np.where(signs == 0, np.abs(pull) - (l1 / 2) * (1 + 1e-12) - noise, 0) / sizes
        worst = excess.argmax()
        # Every step lowers the objective, so only rounding can bring a sign pattern back.
        if excess[worst] <= 0 or (pattern := signs.tobytes()) in settled:
            return beta
        settled.add(pattern)
        signs[worst] = np.sign(pull[worst])
    raise CurvefitError("The penalised fit did not settle: raise λ, or use fewer terms.")


def path(a: Array, z: Array, l1: Array, l2: Array) -> Array:
    """The minimiser for each pair of strengths, as rows.

    While the signs hold, one SVD gives the answer for every later pair, so the search runs
    only where a term enters or leaves.
    """
    betas = np.zeros((len(l1), a.shape[1]))
    smooth = not l1.any()
    done = 0
    while done < len(l1):
        if not smooth:
            betas[done] = minimise(a, z, l1[done], l2[done], betas[max(done - 1, 0)])
            done += 1
        signs = np.ones(a.shape[1]) if smooth else np.sign(betas[done - 1])
        active, half, ridge = signs != 0, l1[done:, None] / 2, l2[done:, None]
        u, s, vt = np.linalg.svd(a[:, active], full_matrices=False)
        inner = (s * (z @ u) - half * (vt @ signs[active])) / (s * s + ridge)
        betas[done:] = 0
        betas[done:, active] = inner @ vt
        if smooth:
            break
        pull = (z - (inner * s) @ u.T) @ a[:, ~active]
        holds = (betas[done:, active] * signs[active] > 0).all(axis=1)
        holds &= (np.abs(pull) <= half).all(axis=1)
        done += int(np.append(holds, False).argmin())
    return betas
