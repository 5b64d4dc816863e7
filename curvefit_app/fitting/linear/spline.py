"""Cubic B-splines. With several inputs, the model is a sum of one spline for each."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, Inputs, sorting, take
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.formula import Name, Node, add, multiply, parse, substitute
from curvefit_app.fitting.linear.basis import Basis
from curvefit_app.fitting.linear.reduction import Triangle, reduce_banded
from curvefit_app.fitting.solution import Template

_ORDER = 4
_MANY_CELLS = 2_000_000  # of the design; a smaller one is quick enough with all its zeros
_CONSTANTS = "k", "c0", "c1", "c2", "c3"  # where a piece starts, and its cubic


class SplineBasis(Basis):
    """Knots split the distinct x values evenly, so that no piece is left without data."""

    remedy = "use fewer knots"

    def __init__(self, domain: Domain, intercept: bool, knots: int) -> None:
        # Each input's B-splines sum to 1, which duplicates the intercept and the other inputs'
        # sums. Dropping the first B-spline removes that collinearity.
        self._dropped = [int(intercept or i > 0) for i in range(len(domain.x))]
        size = intercept + sum(knots + _ORDER - dropped for dropped in self._dropped)
        super().__init__(domain, intercept, size, ("spline", intercept, knots))
        self.is_banded, self._breaks = len(domain.x) == 1, []
        for label, values in zip(domain.labels, domain.distinct_values, strict=True):
            if len(values) < 2:
                raise CurvefitError(f"{label} is constant, so no curve can be fitted along it.")
            places = np.linspace(0, len(values) - 1, knots + 2)
            below = np.minimum(places.astype(np.intp), len(values) - 2)
            self._breaks.append(values[below] + (places - below) * np.diff(values)[below])
        self._knots = [np.pad(breaks, _ORDER - 1, mode="edge") for breaks in self._breaks]

    def design(self, x: Inputs, root: Array | None = None) -> Array:
        from scipy.interpolate import BSpline

        rows = [np.ones((1, len(x[0])))] if self.intercept else []
        for values, knots, dropped in zip(x, self._knots, self._dropped, strict=True):
            known = np.isfinite(values)
            matrix = BSpline.design_matrix(np.where(known, values, knots[0]), knots, 3, True)
            rows.append(matrix.toarray(order="F").T[dropped:])
            rows[-1][:, ~known] = np.nan
        design = np.concatenate(rows)
        if root is not None:
            design *= root
        return design

    def values(self, internal: Array, x: Inputs) -> Array:
        total = np.full(len(x[0]), internal[0] if self.intercept else 0.0)
        for values, spline in zip(x, self._splines(internal), strict=True):
            order = sorting(values)  # scipy looks for each piece by stepping on from the last
            total[order] += spline(values[order])
            total[~np.isfinite(values)] = np.nan
        return total

    def _splines(self, coefficients: Array) -> Iterator[Callable[..., Array]]:
        """Each input's part of the curve."""
        from scipy.interpolate import BSpline

        rest = coefficients[self.intercept :]
        for knots, dropped in zip(self._knots, self._dropped, strict=True):
            own, rest = np.split(rest, [len(knots) - _ORDER - dropped])
            yield BSpline(knots, np.pad(own, (dropped, 0)), 3)

    def own_triangle(self, x: Inputs, ys: Inputs, root: Array | None) -> Triangle | None:
        """A row touches only four B-splines of one input, however many knots there are."""
        from scipy.interpolate import BSpline

        if not self.is_banded or len(x[0]) * self.size < _MANY_CELLS:
            return None
        order = sorting(x[0])
        design = BSpline.design_matrix(x[0][order], self._knots[0], 3, True)
        outputs = np.column_stack(take(ys, order))
        if root is not None:
            root = root[order]
            design.data *= np.repeat(root, np.diff(design.indptr))
            outputs *= root[:, None]
        to_splines = np.eye(self.size)
        if self.intercept:
            to_splines[:, 0] = 1
        return reduce_banded(design, outputs, _ORDER, to_splines)

    @cached_property
    def terms(self) -> tuple[str, ...]:
        inputs = zip(self.domain.labels, self._knots, self._dropped, strict=True)
        splines = tuple(
            f"B{j}({label}: {knots[j]:.6g} to {knots[j + _ORDER]:.6g})"
            for label, knots, dropped in inputs
            for j in range(dropped, len(knots) - _ORDER)
        )
        return ("1", *splines) if self.intercept else splines

    @cached_property
    def _tree(self) -> Node:
        """A cubic for each piece, switched on by comparisons."""
        parts: list[Node] = [Name("b0")] if self.intercept else []
        cubic = parse("c0 + c1*(x - k) + c2*(x - k)^2 + c3*(x - k)^3")
        after, before = parse("x >= k"), parse("x < end")
        for i, name in enumerate(self.domain.names):
            pieces = len(self._breaks[i]) - 1
            for j in range(pieces):
                names = {key: Name(f"{key}_{i}_{j}") for key in _CONSTANTS}
                names |= {"x": Name(name), "end": Name(f"k_{i}_{j + 1}")}
                switches = [after] if j > 0 else []
                if j < pieces - 1:
                    switches.append(before)
                parts.append(substitute(multiply(*switches, cubic), names))
        return add(*parts)

    def templates(self, shown: Array, internal: Array) -> Iterator[Template]:
        values = {"b0": float(shown[0])} if self.intercept else {}
        for i, spline in enumerate(self._splines(shown)):
            starts = self._breaks[i][:-1]
            taylor = [spline(starts, nu=order) / (1, 1, 2, 6)[order] for order in range(_ORDER)]
            for key, numbers in zip(_CONSTANTS, (starts, *taylor), strict=True):
                values |= {f"{key}_{i}_{j}": value for j, value in enumerate(numbers.tolist())}
        yield Template(self._tree, values)
