"""Where an outcome's points and curves lie in the chosen view, and how each curve looks."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from curvefit_app.analysis.curves import CurveData
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.arrays import Array, Indices, Inputs, take
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.plot.marks import Observations
from curvefit_app.presentation.plot.raster import thin
from curvefit_app.presentation.plot.scale import Scale
from curvefit_app.presentation.plot.style import (
    COLOURS,
    DASHED,
    INK,
    MAP_INK,
    CurveStyle,
    Pen,
    Symbol,
    curve_style,
    marker_size,
)
from curvefit_app.project.columns import SECONDS

T = TypeVar("T")

CROWD = 150  # points, which would hide a line of their own colour

_DRAFT_ABOVE = 6_000  # points
_SAMPLE = 2_000
_DRAFT_GRID = 300, 36
_KEPT: WeakKeyDictionary[CurveData, dict[Hashable, Any]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class PlottedCurve:
    result: Result
    style: CurveStyle

    @property
    def data(self) -> CurveData:
        return self.result.curve

    @property
    def count(self) -> int:
        """Of the points that are fitted."""
        return self.data.output.data.domain.count

    @property
    def sigma(self) -> Array | None:
        """σ of each fitted point, if a column gives it."""
        rows = self.data.output.data
        return rows.column if rows.weighting.kind == "sigma" else None

    @property
    def store(self) -> dict[Hashable, Any]:
        """A cache that lasts through refits, until the curve's rows change."""
        return _KEPT.setdefault(self.data, {})

    def kept(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self.store:
            self.store[key] = make()
        value: T = self.store[key]
        return value


@dataclass(frozen=True, eq=False)
class CurvePoints:
    """Some of a curve's points, before they are placed in a view."""

    x: Inputs
    y: Array
    observations: Observations
    places: Indices | slice | None  # among the fitted points; None if these were left out


class Scene:
    """With one input, the curve through its points. With several, one of three views:

    observed against predicted; a slice along one input, with the others in the middle of their
    range and each point moved along the fit to that slice; or a contour map of the first curve.

    In a `draft`, a sample stands in for points that move with the fit, so that a refit is drawn
    as quickly at any number of rows.
    """

    def __init__(
        self, outcome: Outcome, draft: bool = False, residuals: bool | None = None
    ) -> None:
        self.outcome, self.view, inputs = outcome, outcome.analysis.view, len(outcome.x)
        self.mode: str = "curve" if inputs == 1 else self.view.several_inputs
        if self.mode == "contour" and inputs > 2:
            self.mode = "observed"
        self.along = min(self.view.slice_input, inputs - 1) if self.mode == "slice" else 0
        results = outcome.results[:1] if self.mode == "contour" else outcome.results
        self.curves = [PlottedCurve(result, curve_style(i)) for i, result in enumerate(results)]
        self.fitted = [(c, c.result.fit) for c in self.curves if c.result.fit]
        self.has_few_curves = len(results) <= len(COLOURS)
        chosen = self.view.residuals and self.mode != "contour"  # no axis of a map is the response
        self.has_residuals = chosen if residuals is None else residuals
        self.points_move = self.mode in ("observed", "slice")
        self.count = sum(curve.count + len(curve.data.left_out.y) for curve in self.curves)
        self.marker_size = marker_size(self.count)
        slow = self.count > _DRAFT_ABOVE and (self.has_residuals or self.points_move)
        self.is_draft = draft and slow

    def symbol(self, curve: PlottedCurve) -> Symbol:
        colour = MAP_INK if self.mode == "contour" else curve.style.colour
        return Symbol(colour, self.marker_size, curve.style.shape)

    def pen(self, curve: PlottedCurve) -> Pen:
        if not self.has_few_curves:
            return Pen(curve.style.colour)
        return Pen(INK if curve.count > CROWD else curve.style.colour, 1.25, curve.style.dash)

    @cached_property
    def scales(self) -> tuple[Scale, Scale]:
        """The axes follow the points and not the curve, so that they hold still in a refit."""
        view, log = self.view, self.view.log_x or self.view.log_y
        ends = [_extremes(curve, log) for curve in self.curves]
        xs = [each[-1 if self.mode == "observed" else self.along] for each in ends]
        ys = [each[1 if self.mode == "contour" else -1] for each in ends]
        for curve in self.curves if self.points_move else ():
            x, y = self.position(curve, self.used(curve, _sample(curve.count, curve.count)))
            xs, ys = [*xs, x], [*ys, y]
        return (
            Scale.over([np.concatenate(xs)], (), view.log_x, view.x_limits),
            Scale.over([np.concatenate(ys)], [y for *_, y in self.pins], view.log_y, view.y_limits),
        )

    def used(self, curve: PlottedCurve, places: Indices | None = None) -> CurvePoints:
        """The points that were fitted, or those at `places` among them."""
        data, some = curve.data, slice(None) if places is None else places
        domain, y = data.output.data.domain, data.output.data.ys[data.output.index]
        rows = domain.rows if places is None else domain.table_rows(places)
        columns = data.fitted.columns[some] if len(data.y_columns) > 1 else None
        observations = Observations(data.key, rows, data.y_columns, columns)
        return CurvePoints(take(domain.x, some), y[some], observations, some)

    def readings(self, curve: PlottedCurve, sampled: bool) -> list[CurvePoints]:
        """The points that were fitted and, if there are any, those left out."""
        places = None
        if sampled:
            places = curve.store.get("draft", (0, _sample(curve.count, self.count)))[1]
        found, data, out = [self.used(curve, places)], curve.data, curve.data.left_out
        if count := len(out.y):
            some = _sample(count, count) if sampled else slice(None)
            observations = Observations(data.key, out.rows[some], data.y_columns, out.columns[some])
            found.append(CurvePoints(take(out.x, some), out.y[some], observations, None))
        return found

    def choose_draft_points(self, curve: PlottedCurve, x: Array, residuals: Array) -> None:
        """Keep one point from each occupied cell of the residual plot, so no outlier is lost.

        The closest fit so far separates the points best. Another fit moves all the residuals at
        one x alike, so the same points serve it too.
        """
        if self.is_draft or self.count <= _DRAFT_ABOVE:
            return
        reach = float(max(np.fmax.reduce(residuals), -np.fmin.reduce(residuals)))
        if reach < curve.store.get("draft", (np.inf,))[0]:
            across, up = max(4, _DRAFT_GRID[0] // len(self.curves)), _DRAFT_GRID[1]
            span = float(np.fmin.reduce(x)), float(np.fmax.reduce(x))
            chosen = thin(x, residuals, span, (-reach, reach), across, up)
            curve.store["draft"] = reach, np.union1d(chosen, _sample(len(x), self.count))

    def position(self, curve: PlottedCurve, readings: CurvePoints) -> tuple[Array, Array]:
        x, y, fit = readings.x, readings.y, curve.result.fit
        if not self.points_move:
            return x[0], y if self.mode == "curve" else x[1]
        if fit is None:
            return x[self.along] if self.mode == "slice" else np.full_like(y, np.nan), y
        if self.mode == "observed":
            return fit.values(x), y
        return x[self.along], y - fit.values(x) + fit.values(self.inputs_at(fit, x[self.along]))

    def inputs_at(self, fit: Fit, values: Array) -> Inputs:
        """`values` of the plot's x, with any other input in the middle of its range."""
        return tuple(
            values if i == self.along else np.full_like(values, middle)
            for i, middle in enumerate(fit.domain.middles)
        )

    @cached_property
    def pins(self) -> list[tuple[str, Pen, Array, Array]]:
        """The name, pen, x and y of each pinned fit of the columns on show."""
        analysis, found = self.outcome.analysis, []
        columns, shown = analysis.settings.columns, {curve.data.key.y for curve in self.curves}
        for i, pin in enumerate(analysis.pins):
            if pin.points and pin.x == columns.x and pin.key.y in shown:
                x, y = np.array(pin.points).T
                column = self.outcome.x[0].column
                if column and column.kind not in ("number", "text"):
                    x = x * SECONDS[pin.time_unit] / SECONDS[columns.time_unit]
                if self.view.log_x:
                    x = np.where(x > 0, x, np.nan)
                pen = Pen(curve_style(len(self.curves) + i).colour, 1.0, DASHED)
                found.append((pin.name, pen, x, y))
        return found


def _sample(count: int, total: int) -> Indices:
    """Evenly spread places among `count` points: their share of a sample of `total` points."""
    return np.arange(0, count, total // _SAMPLE + 1)


def _extremes(curve: PlottedCurve, log: bool) -> list[Array]:
    """For each input and then y: the extremes and, for a `log` axis, the lowest above zero."""

    def of(*parts: Array) -> Array:
        ends = [(v.min(), v.max()) for v in parts if len(v)]
        positive = [v.min(where=v > 0, initial=np.inf) for v in parts if log and len(v)]
        return np.append(ends, positive)

    def measure() -> list[Array]:
        output, others = curve.data.output, curve.data.left_out
        y = output.data.ys[output.index]
        bars = [] if curve.sigma is None else [y - curve.sigma, y + curve.sigma]
        inputs = [of(*pair) for pair in zip(output.data.domain.x, others.x, strict=True)]
        return [*inputs, of(y, others.y, *bars)]

    return curve.kept(("extremes", log), measure)
