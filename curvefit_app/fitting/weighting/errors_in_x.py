"""Errors in both x and y: minimise Σ (x − u)²/σx² + (y − f(u))²/σy² over the curve and the true u.

Two steps alternate (Britt and Luecke 1973). Each point finds its nearest u on the present curve.
The curve is then refitted, by any ordinary solver, to y − f′(u)·(x − u) at u with the variance
σy² + f′(u)²·σx². Where that no longer moves, its sum of squares is the one above, its gradient
vanishes, and its covariance is that of the Jacobian at u. For a line this is York's fit.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from msgspec import structs

from curvefit_app.arrays import Array, blocks, length
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import options_of
from curvefit_app.fitting.domain import Domain
from curvefit_app.fitting.linear.problem import Problem
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.rows import Output
from curvefit_app.fitting.spec import FitSpec, is_penalised
from curvefit_app.fitting.weighting.true_positions import (
    ROUNDING,
    Tangents,
    from_lowest,
    lowest_position,
    nearest,
    on_best_branch,
)
from curvefit_app.fitting.weighting.weights import interpolated_spread
from curvefit_app.progress import checkpoint

Fits = list[Fit | CurvefitError]

_ROUNDS = 200
_CHOOSING_ROUNDS = 3  # then Auto keeps its degree, or it might flip between two for ever
_SETTLED = 1e-9  # in SDs
_UNSETTLED = (
    "The fit with errors in x does not settle, as the SD of x is too large for this curve: "
    "use a simpler model, or no SD for x."
)


@dataclass(frozen=True, eq=False)
class _TruePositions(Domain):
    """The u, with the knots, periods and origins that the measured x give."""

    measured: Domain = field(kw_only=True)

    @property
    def ranges(self) -> tuple[tuple[float, float], ...]:
        return self.measured.ranges

    @property
    def distinct_values(self) -> tuple[Array, ...]:
        return self.measured.distinct_values


def has_errors_in_x(outputs: Sequence[Output]) -> bool:
    return bool(outputs) and outputs[0].data.x_sd is not None


def fit_with_errors_in_x(
    outputs: Sequence[Output], spec: FitSpec, fit_in_y: Callable[[Sequence[Output], FitSpec], Fits]
) -> Fits:
    """`fit_in_y` fits outputs that have errors in y alone."""
    if is_penalised(spec):
        raise CurvefitError("A fit with errors in x cannot be regularised: turn one of them off.")
    if len(outputs[0].data.domain.x) > 1:
        raise CurvefitError("A fit with errors in x takes one x column.")
    searches = [_Search(output, spec) for output in outputs]
    going, is_auto = searches, options_of(spec.model).get("degree") == "auto" and not spec.is_joint
    for turn in range(_ROUNDS):
        checkpoint()
        if is_auto and turn >= _CHOOSING_ROUNDS:
            fits = [fit_in_y([each.adjusted()], each.with_degree_kept())[0] for each in going]
        else:
            fits = fit_in_y([each.adjusted() for each in going], spec)
        for search, fit in zip(going, fits, strict=True):
            search.take(fit)
        if not (going := [search for search in going if not search.is_done]):
            break
        if spec.is_joint:  # a shared parameter moves every curve
            going = searches
    return [search.result() for search in searches]


class _Search:
    """One curve's way to its true positions."""

    def __init__(self, output: Output, spec: FitSpec) -> None:
        data = output.data
        assert data.column is not None and data.x_sd is not None
        self._output, self._x, self._sx, self._sy = output, data.domain.x[0], data.x_sd, data.column
        self._spec = spec
        self._tangents = Tangents(self._x, np.zeros(len(self._x)))
        self._lowest = lowest_position(spec.model)
        self._fit: Fit | CurvefitError = CurvefitError(_UNSETTLED)
        self._last_move: Array | None = None
        self.is_done = False

    def adjusted(self) -> Output:
        """The rows whose ordinary fit is the next step."""
        data, (u, slope) = self._output.data, self._tangents
        domain = _TruePositions((u,), data.domain.labels, data.domain.rows, measured=data.domain)
        adjusted = replace(
            data,
            domain=domain,
            ys=(self._output.y - slope * (self._x - u),),
            y_labels=(data.y_labels[self._output.index],),
            column=np.hypot(self._sy, slope * self._sx),
            x_sd=None,
            weights={},
        )
        return replace(self._output, data=adjusted, index=0)

    def with_degree_kept(self) -> FitSpec:
        assert isinstance(self._fit, Fit)
        model, degree = self._spec.model, self._fit.solution.degree
        model = structs.replace(model, options=model.options | {"degree": degree})
        return structs.replace(self._spec, model=model)

    def take(self, fit: Fit | CurvefitError) -> None:
        """Move the points to the curve that was fitted to `adjusted`."""
        self._fit = fit
        if isinstance(fit, CurvefitError):
            self.is_done = True
            return
        curve = from_lowest(fit.solution.curve, self._lowest)
        old, sx, sy, y = self._tangents, self._sx, self._sy, self._output.y
        new = Tangents(np.empty(len(y)), np.empty(len(y)))
        for rows in blocks(len(y)):
            checkpoint()
            points = self._x[rows], y[rows], sx[rows], sy[rows]
            new.u[rows], new.slope[rows] = nearest(curve, old.u[rows], *points)
        turned = np.arctan2(new.slope * sx, sy) - np.arctan2(old.slope * sx, sy)
        move, last = np.r_[(new.u - old.u) / np.where(sx > 0, sx, 1), turned], self._last_move
        size = np.abs(move).max()
        has_stalled = last is not None and np.abs(last).max() <= size < ROUNDING
        self.is_done = bool(size < _SETTLED or has_stalled)
        is_bent = self.is_done and fit.solution.degree not in (0, 1)
        if is_bent and (moved := on_best_branch(curve, new, self._x, y, sx, sy)):
            self._tangents, self._last_move, self.is_done = moved, None, False
            return
        pace = 1.0 if last is None else _pace(move, last)
        if pace != 1:
            paced = Tangents(*(a + pace * (b - a) for a, b in zip(old, new, strict=True)))
            new = paced if np.isfinite(curve(paced.u)).all() else new
        self._tangents, self._last_move = new, move if pace == 1 else None

    def result(self) -> Fit | CurvefitError:
        """The last fit, as one of the measured rows."""
        fit, output = self._fit, self._output
        if isinstance(fit, CurvefitError):
            return fit
        if not self.is_done:
            return CurvefitError(_UNSETTLED)
        domain, root, weighting = output.data.domain, fit.root_weights, output.data.weighting
        assert root is not None
        weights = replace(
            fit.weights,
            problem=Problem(domain, (output.y,), root),
            spread=interpolated_spread(domain, root),
            reading_spread=interpolated_spread(domain, 1 / self._sy),
            rule="Both x and y have errors: the fit minimises Σ (x − u)²/σx² + (y − f(u))²/σy² "
            f"over the curve and the true positions u, with {weighting.source}. A point's weight "
            "is 1/(σy² + f′(u)²·σx²). A new reading has σy alone, interpolated along x.",
        )
        spec = structs.replace(fit.spec, model=self._spec.model, weighting=weighting)
        solved = fit.solved or fit.weights.problem
        return replace(fit, output=output, spec=spec, weights=weights, solved=solved)


def _pace(move: Array, last: Array) -> float:
    """Aitken's factor, which shortens a swing to and fro, and lengthens a slow, steady drift."""
    along, before = float(move @ last), float(length(last))
    ratio = along / before**2 if before else 0.0
    is_drift = 0.3 < ratio < 1 and along > 0.99 * before * float(length(move))
    return min(1 / (1 - ratio), 20) if is_drift or ratio < -0.3 else 1.0
