"""Sines and cosines. With several inputs, the model is a sum of one series for each."""

import numpy as np

from curvefit_app.arrays import Array, Inputs
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.linear.basis import TermBasis, check_size, for_each_input


class FourierBasis(TermBasis):
    """The default period is twice the span of x, so that the curve's ends need not meet."""

    remedy = "use fewer harmonics"

    def __init__(
        self, domain: Domain, intercept: bool, harmonics: int, period: float | None
    ) -> None:
        check_size(intercept + 2 * harmonics * len(domain.x))
        self._periods = [period or 4 * half for half in domain.halves]
        nodes = [
            node
            for k in range(1, harmonics + 1)
            for wave in ("sin", "cos")
            for node in for_each_input(domain, f"{wave}({2 * k}*pi*x/period)", period="period")
        ]
        shapes = {f"period_{x}": p for x, p in zip(domain.names, self._periods, strict=True)}
        super().__init__(domain, intercept, nodes, shapes)
        self.key = ("fourier", intercept, period)

    def design(self, x: Inputs, root: Array | None = None) -> Array:
        return self._leading(self.size, x, root)

    def values(self, internal: Array, x: Inputs) -> Array:
        """The harmonics above the last coefficient that is not zero are never computed."""
        each = 2 * len(x)
        last = int(np.flatnonzero(internal[self.intercept :]).max(initial=0))
        size = self.intercept + (last // each + 1) * each
        return internal[:size] @ self._leading(size, x, None)

    def _leading(self, size: int, x: Inputs, root: Array | None) -> Array:
        """Each harmonic comes from the last by one complex product, far quicker than a sine."""
        design = np.empty((size, len(x[0])))
        design[0] = 1.0 if root is None else root
        waves = design[self.intercept :].reshape(-1, 2, len(x), len(x[0]))
        for i, (values, period) in enumerate(zip(x, self._periods, strict=True)):
            # Taking off whole periods is exact, and keeps the digits of an x far from zero.
            angle = np.fmod(values, period) * (2 * np.pi / period)
            turn = np.empty(len(angle), complex)
            turn.real, turn.imag = np.cos(angle), np.sin(angle)
            wave = turn.copy() if root is None else turn * root
            for pair in waves[:, :, i]:
                pair[0], pair[1] = wave.imag, wave.real
                wave *= turn
        return design
