"""Where an outcome's points and curves lie in the chosen view, and how each curve looks."""

from collections.abc import Callable, Hashable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from curvefit_app.analysis.chain.trend import trend_of
from curvefit_app.analysis.curves import CurveData
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.found import found_of
from curvefit_app.arrays import Array, Indices, Inputs, take
from curvefit_app.fitting.nonlinear.two_lines import BREAK
from curvefit_app.fitting.read_off.measurement import height
from curvefit_app.fitting.result import Fit
from curvefit_app.memo import Memo
from curvefit_app.presentation.plot.marks import Observations
from curvefit_app.presentation.plot.raster import thin
from curvefit_app.presentation.plot.scale import ZERO_GAP, Scale
from curvefit_app.presentation.plot.style import (
    COLOURS,
    DASHED,
    INK,
    LINE_WIDTH,
    MAP_INK,
    CurveStyle,
    Pen,
    Symbol,
    curve_style,
    marker_size,
)
from curvefit_app.project.columns import SECONDS
from curvefit_app.project.editing.view_edits import plot_mode
from curvefit_app.project.records import CurveKey, Pin
from curvefit_app.project.view import CurveLook

T = TypeVar("T")

CROWD = 150  # points, which would hide a line of their own colour
FOUND_AT_ONCE = 20_000  # points; with more, found values are drawn when a drag pauses

_FOUND_REACH = 4  # spans of x
_DRAFT_ABOVE = 6_000  # points
_SAMPLE = 2_000
_FEW_POINTS = 200  # in a curve; a sample of them would be no quicker to place than all
_DRAFT_GRID = 300, 36
_KEPT: WeakKeyDictionary[CurveData, dict[Hashable, Any]] = WeakKeyDictionary()
_PIN_LINES: Memo[tuple[tuple[Pin, ...], list[Array]]] = Memo(1)


@dataclass(frozen=True, eq=False)
class PlottedCurve:
    result: Result
    style: CurveStyle
    typed_name: str = ""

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

    def kept_with_fit(self, name: str, key: object, make: Callable[[], T]) -> T:
        """A cache that lasts until the fit or `key` changes."""
        latest = self.result.derived.peek(name)
        if latest is None or latest[0] != key:
            latest = self.result.derived.put(name, (key, make()))
        value: T = latest[1]
        return value


def _with_look(curve: PlottedCurve, look: CurveLook | None) -> PlottedCurve:
    return PlottedCurve(curve.result, curve.style.under(look), look.name.strip()) if look else curve


class PinnedLine(NamedTuple):
    name: str
    key: CurveKey
    pen: Pen
    x: Array
    y: Array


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
        self.outcome, self.view = outcome, outcome.analysis.view
        self.mode, self.along = plot_mode(self.view, len(outcome.x))
        hidden = set(self.view.hidden if len(outcome.results) > 1 else ())
        every = [PlottedCurve(result, curve_style(i)) for i, result in enumerate(outcome.results)]
        self.curves = [curve for curve in every if curve.data.key not in hidden]
        if self.mode == "contour":
            self.curves = (self.curves or every)[:1]
        self._measured = self.curves or every  # the axes must span something
        self.is_grid = self.view.grid and self.mode == "curve" and len(self.curves) > 1
        if self.is_grid:  # each has a place of its own, so it needs no colour of its own
            self.curves = [replace(curve, style=curve_style(0)) for curve in self.curves]
        if looks := {look.key: look for look in self.view.curves}:
            self.curves = [_with_look(curve, looks.get(curve.data.key)) for curve in self.curves]
        self.curve_count = len(self.curves)
        self.shows_means = self.view.error_bars != "none" and self.mode == "curve"
        self.fitted = [(c, c.result.fit) for c in self.curves if c.result.fit]
        self.has_few_curves = self.curve_count <= len(COLOURS)
        chosen = self.view.residuals and self.mode != "contour"  # no axis of a map is the response
        self.has_residuals = (chosen if residuals is None else residuals) and not self.is_grid
        self.points_move = self.mode in ("observed", "slice")
        self.count = sum(curve.count + len(curve.data.left_out.y) for curve in self.curves)
        self.marker_size = marker_size(self.count)
        self.is_large = self.count > max(_DRAFT_ABOVE, _FEW_POINTS * self.curve_count)
        self.is_draft = draft and self.is_large and (self.has_residuals or self.points_move)

    def only(self, curve: PlottedCurve) -> "Scene":
        """One of the curves, on the same axes and in the same style."""
        _ = self.scales, self._pins_by_curve  # found once, for every copy to share
        alone = copy(self)
        alone.curves = [curve]
        alone.fitted = [(curve, curve.result.fit)] if curve.result.fit else []
        alone.pins = self._pins_by_curve.get(curve.data.key, [])
        return alone

    @cached_property
    def _pins_by_curve(self) -> dict[CurveKey, list[PinnedLine]]:
        found: dict[CurveKey, list[PinnedLine]] = {}
        for pin in self.pins:
            found.setdefault(pin.key, []).append(pin)
        return found

    def symbol(self, curve: PlottedCurve) -> Symbol:
        colour = MAP_INK if self.mode == "contour" else curve.style.colour
        return Symbol(colour, self.marker_size, curve.style.shape)

    def pen(self, curve: PlottedCurve) -> Pen:
        style = curve.style
        if not (self.has_few_curves or style.width):
            return Pen(style.colour)
        colour = INK if curve.count > CROWD and self.has_few_curves else style.colour
        return Pen(colour, style.width or LINE_WIDTH, style.dash)

    @cached_property
    def scales(self) -> tuple[Scale, Scale]:
        """The axes follow the points and not the curve, so that they hold still in a refit."""
        view, log = self.view, self.view.log_x or self.view.log_y
        ends = [_extremes(curve, log) for curve in self._measured]
        xs = [each[-1 if self.mode == "observed" else self.along] for each in ends]
        ys = [each[1 if self.mode == "contour" else -1] for each in ends]
        trends = filter(None, (trend_of(self.outcome, curve.result) for curve in self.curves))
        ys += [trend.mean + np.array([-3.3, 3.3]) * trend.sd for trend in trends]  # labels too
        for curve in self.curves if self.points_move else ():
            x, y = self.position(curve, self.used(curve, _sample(curve.count, curve.count)))
            xs, ys = [*xs, x], [*ys, y]
        for curve in self.curves if self.shows_means else ():
            _, mean, half = self.means(curve)
            ys += [mean - half, mean + half]
        if self.mode == "curve" and self.has_few_curves and self.count <= FOUND_AT_ONCE:
            x, y = self._found_nearby(np.concatenate(xs))
            xs, ys = [*xs, x], [*ys, y]
        across = Scale.over(
            [self.with_zero_placed(np.concatenate(xs))], (), view.log_x, view.x_limits
        )
        pinned = [np.concatenate([pin.y for pin in self.pins])] if self.pins else []
        up = Scale.over([np.concatenate(ys)], pinned, view.log_y, view.y_limits)
        across = across if view.x_limits else across.within(view.x_ends)
        up = up if view.y_limits else up.within(view.y_ends)
        across = replace(across, zero=self._zero, is_reversed=view.x_reversed)
        return across, replace(up, is_reversed=view.y_reversed)

    @property
    def ends_hide_points(self) -> bool:
        """Whether typed limits cut off points, as a method's may in another file."""
        view = self.view
        if view.x_ends == view.y_ends == (None, None) or self.points_move:
            return False
        for curve in self.curves:
            found = _extremes(curve, log=False)
            for values, (low, high) in ((found[0], view.x_ends), (found[1], view.y_ends)):
                if (low is not None and (values < low).any()) or (
                    high is not None and (values > high).any()
                ):
                    return True
        return False

    def _found_nearby(self, x: Array) -> Array:
        """Found places that the axes should reach, such as the intercept of a standard addition.

        A point with a handle is not among them, or the axes would move during its drag.
        """
        points = [
            each.measurement.point
            for curve, _ in self.fitted
            for each in found_of(self.outcome, curve.result)
            if each.measurement.point and each.estimate.determined and not each.find.at
        ]
        for _, fit in self.fitted:  # the corner of two lines often lies beyond every point
            if fit.spec.model.kind == "two-lines":
                corner = float(fit.solution.coefficients[fit.solution.names.index(BREAK)])
                points.append((corner, height(fit, corner)))
        x = x[np.isfinite(x)]
        near = [p for p in points if abs(p[0] - x.mean()) <= _FOUND_REACH * np.ptp(x)]
        return np.reshape(near, (-1, 2)).T

    @cached_property
    def _zero(self) -> float | None:
        """The logarithm at which to draw x = 0, if that is the lowest x on a logarithmic axis."""
        if not (self.view.log_x and self.mode == "curve"):
            return None
        x = np.concatenate([_extremes(curve, log=True)[0] for curve in self._measured])
        lowest = x.min(where=x > 0, initial=np.inf)
        has_zero = np.isfinite(lowest) and x.min() == 0
        return float(np.log10(lowest)) - ZERO_GAP if has_zero else None

    def with_zero_placed(self, x: Array) -> Array:
        return x if self._zero is None else np.where(x == 0, 10**self._zero, x)

    def means(self, curve: PlottedCurve) -> tuple[Array, Array, Array]:
        """Each fitted x, the mean y there, and half the length of its bar; NaN for one reading."""

        @np.errstate(all="ignore")
        def measure() -> tuple[Array, Array, Array]:
            points = self.used(curve)
            x, level, counts = np.unique(points.x[0], return_inverse=True, return_counts=True)
            mean = np.bincount(level, points.y) / counts
            sd = np.sqrt(np.bincount(level, (points.y - mean[level]) ** 2) / (counts - 1))
            half = sd / np.sqrt(counts) if self.view.error_bars == "sem" else sd
            return x, mean, np.where(counts > 1, half, np.nan)

        return curve.kept(("means", self.view.error_bars), measure)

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
        if self.is_draft or not self.is_large:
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
            return self.with_zero_placed(x[0]), y if self.mode == "curve" else x[1]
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
    def pins(self) -> list[PinnedLine]:
        """The pinned fits of the columns on show."""
        analysis, found = self.outcome.analysis, []
        columns, shown = analysis.settings.columns, {curve.data.key.y for curve in self.curves}
        hidden, least = set(self.view.hidden), 0 if self._zero is None else 10**self._zero
        for i, (pin, (x, y)) in enumerate(zip(analysis.pins, _lines(analysis.pins), strict=True)):
            if pin.suits(analysis.settings) and pin.key.y in shown and pin.key not in hidden:
                column = self.outcome.x[0].column
                if column and column.is_time:
                    x = x * SECONDS[pin.time_unit] / SECONDS[columns.time_unit]
                if self.view.log_x:
                    x = np.where(x > least * 10 ** (ZERO_GAP / 2), x, np.nan)
                pen = Pen(curve_style(len(self.outcome.results) + i).colour, 1.0, DASHED)
                found.append(PinnedLine(pin.name, pin.key, pen, x, y))
        return found


def _lines(pins: tuple[Pin, ...]) -> list[Array]:
    """Each pin's x and y. A thousand pins are too slow to convert for every plot."""
    known = _PIN_LINES.peek(id(pins))
    if known is None:  # the pins are kept too, so that no others can take their id
        lines = [np.array(pin.points).reshape(-1, 2).T for pin in pins]
        known = _PIN_LINES.put(id(pins), (pins, lines))
    return known[1]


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
