"""Least squares with a block-angular Jacobian (Björck 1996, section 6.3).

Each curve's own parameters are eliminated from its triangle, and what is left of all the triangles
gives the shared ones. Time and memory are thus in proportion to the number of curves.
"""

from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, Mask, length


@dataclass(frozen=True)
class Elimination:
    """Roots of (JᵀJ)⁻¹ as [trial, curve, parameter, column], and the residual in those columns.

    A curve's `own_root` has columns that no other curve has. Those of `shared_root` are common.
    """

    own_root: Array
    shared_root: Array
    own_residual: Array  # [trial, curve, column]
    shared_residual: Array  # [trial, column]

    def whitened(self, gradient: Array) -> tuple[Array, Array]:
        """A value's own and shared columns, from its gradient[trial, curve, parameter]."""
        own = np.einsum("tcp,tcpk->tck", gradient, self.own_root)
        return own, np.einsum("tcp,tcpk->tk", gradient, self.shared_root)

    def unit_errors(self, gradient: Array) -> Array:
        own, shared = self.whitened(gradient)
        return np.hypot(length(length(own, 2), 1), length(shared, 1))

    def step(self, gradient: Array, miss: Array) -> Array:
        """The Gauss–Newton step, with one more row that may join curves: gradient·step = miss."""
        own, shared = self.whitened(gradient)
        reached = (own * self.own_residual).sum((1, 2)) + np.vecdot(shared, self.shared_residual)
        factor = (miss - reached) / (1 + (own * own).sum((1, 2)) + np.vecdot(shared, shared))
        own = self.own_residual + own * factor[:, None, None]
        shared = self.shared_residual + shared * factor[:, None]
        step = np.einsum("tcpk,tck->tcp", self.own_root, own)
        return np.asarray(step + np.einsum("tcpk,tk->tcp", self.shared_root, shared))


def column_sizes(triangles: Array, own: int) -> Array:
    """The length of each column of the joint Jacobian, as [trial, curve, parameter]."""
    sizes = length(triangles[..., :-1], 2)
    sizes[..., own:] = length(sizes[..., own:], 1)[:, None]
    return sizes


def eliminate(triangles: Array, own: int, free: Mask, damping: Array | float) -> Elimination:
    """`free` and `damping` are [trial, curve, parameter]; the damping is for columns of length 1.

    A parameter that is not free, or has no effect, gets rows of zeros.
    """
    trials, curves, count = *triangles.shape[:2], triangles.shape[2] - 1
    sizes = column_sizes(triangles, own)
    scale = np.where(free & (sizes > 1e-290), 1 / sizes, 0)
    diagonal = np.where(scale > 0, damping, 1.0)[..., None] * np.eye(count, count + 1)
    scaled = triangles * np.concatenate([scale, np.ones((trials, curves, 1))], 2)[:, :, None]
    r = np.asarray(np.linalg.qr(np.concatenate([scaled, diagonal[:, :, :own]], 2), "r"))
    rest = r[:, :, own:, own:].reshape(trials, -1, count + 1 - own)
    joint = np.asarray(np.linalg.qr(np.concatenate([rest, diagonal[:, 0, own:, own:]], 1), "r"))
    own_root = np.zeros((trials, curves, count, own))
    own_root[:, :, :own] = np.linalg.inv(r[:, :, :own, :own])
    follows = np.eye(count)[:, own:] - own_root @ r[:, :, :own, own:count]
    shared_root = follows @ np.linalg.inv(joint[:, :-1, :-1])[:, None]
    return Elimination(
        own_root * scale[..., None],
        shared_root * scale[..., None],
        r[:, :, :own, -1],
        joint[:, :-1, -1],
    )
