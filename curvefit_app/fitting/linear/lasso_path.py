"""The lasso's solutions for every λ, by the homotopy (LARS) method of Osborne et al. (2000).

The path is linear between the values of λ where a term enters or leaves. Each such bend costs one
update of an orthonormal basis. Updates accumulate rounding, so `active_set` checks every answer.
"""

from threading import Lock

import numpy as np

from curvefit_app.arrays import Array, length
from curvefit_app.progress import checkpoint

_EPS = float(np.finfo(float).eps)


class Homotopy:
    """Minimisers of |z − A·β|² + l1·Σ|βⱼ|, followed down from β = 0 as far as is asked for."""

    def __init__(self, a: Array, z: Array) -> None:
        self._a, self._z, self._sizes = a, z, length(a)
        self._noise = 8 * _EPS * self._sizes * length(z)
        self._signs = np.zeros(a.shape[1])
        # Each row is an orthonormal direction among the active columns, then the β that gives it.
        self._rows = np.zeros((0, sum(a.shape)))
        self._ends: list[float] = []  # the lowest l1/2 of each straight piece
        self._pieces: list[Array] = []  # on which β = piece[0] − piece[1]·l1/2
        self._lock = Lock()

    def at(self, l1: Array) -> Array:
        """The minimiser for each strength, as rows."""
        half = l1 / 2
        while not self._ends or self._ends[-1] > half.min():
            checkpoint()
            with self._lock:
                self._extend()
        places = np.searchsorted(-np.array(self._ends), -half)
        pieces = np.array([self._pieces[place] for place in places])
        betas: Array = pieces[:, 0] - pieces[:, 1] * half[:, None]
        return betas

    def _extend(self) -> None:
        signs, rows, height = self._signs, self._rows, len(self._z)
        both = np.array([rows[:, :height] @ self._z, rows[:, height:] @ signs]) @ rows
        both[0, :height] = self._z - both[0, :height]
        # A term's correlation with the residual is pull + rate·l1/2. It enters at ±l1/2.
        (pull, rate), piece = both[:, :height] @ self._a, both[:, height:]
        room = 1 - np.sign(pull) * rate
        enters = (signs == 0) & (np.abs(pull) > self._noise) & (room > 0)
        bends = np.divide(np.abs(pull), room, out=np.zeros(len(signs)), where=enters)
        np.divide(piece[0], piece[1], out=bends, where=(signs * piece < 0).all(axis=0))
        term = int(bends.argmax())
        end = min([float(bends[term]), *self._ends[-1:]])
        if not end > 0 or len(self._ends) > 100 + 20 * len(signs):
            end = 0.0
        elif signs[term]:
            self._drop(term)
        elif not self._admit(term, np.sign(pull[term])):
            end = 0.0
        self._pieces.append(piece)
        self._ends.append(end)

    def _admit(self, term: int, sign: float) -> bool:
        """Add a term by Gram-Schmidt, done twice. False if the active terms already span it."""
        rows, height = self._rows, len(self._z)
        new = np.zeros(rows.shape[1])
        new[:height], new[height + term] = (
            self._a[:, term] / self._sizes[term],
            1 / self._sizes[term],
        )
        for _ in range(2):
            new -= (rows[:, :height] @ new[:height]) @ rows
        if (size := np.sqrt(new[:height] @ new[:height])) < 64 * _EPS:
            return False
        self._rows, self._signs[term] = np.concatenate([rows, new[None] / size]), sign
        return True

    def _drop(self, term: int) -> None:
        """Remove a term: a Householder reflection confines it to the last direction, which goes."""
        rows, column = self._rows, len(self._z) + term
        normal = rows[:, column] / length(rows[:, column])
        normal[-1] += np.copysign(1, normal[-1])
        self._rows = rows[:-1] - np.outer(normal[:-1] / abs(normal[-1]), normal @ rows)
        self._rows[:, column] = self._signs[term] = 0
