"""What a plot shows, in the data's own units. The window and the exported figure both draw it."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from curvefit_app.analysis.calibration import unknowns_of
from curvefit_app.analysis.curves import CurveData
from curvefit_app.analysis.diagnosis import or_reason, suspect_places
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.table_unknowns import unknowns_for
from curvefit_app.arrays import Array, Indices, Inputs, take
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.plot.scale import Scale
from curvefit_app.project.columns import SECONDS
from curvefit_app.project.settings import Span

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#8C6D31", "#7F7F7F")
"""After Okabe and Ito, so that colour-blind readers can tell them apart."""

_CURVE_POINTS = 400
_MOVED_SAMPLE = 2000
_ENDS: WeakKeyDictionary[CurveData, dict[bool, list[Array]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Dots:
    """Points as plotted. `rows` are their table rows, or None if they are the whole table."""

    x: Array
    y: Array
    rows: Indices | None


@dataclass(frozen=True)
class Trace:
    """A curve, with the half-width of each band that is to be drawn."""

    x: Array
    y: Array
    confidence: Array | None = None
    prediction: Array | None = None


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def _ends(response: CurveData, log: bool) -> list[Array]:
    """For each input and then y: the extremes and, for a `log` axis, the lowest above zero."""

    def of(*parts: Array) -> Array:
        each = [(v.min(), v.max()) for v in parts if len(v)]
        positive = [v.min(where=v > 0, initial=np.inf) for v in parts if log and len(v)]
        return np.append(each, positive)

    known = _ENDS.setdefault(response, {})
    if log not in known:
        data, others = response.output.data, response.left_out
        y = data.ys[response.output.index]
        sigma = data.column if data.weighting.kind == "sigma" else None
        bars = [] if sigma is None else [y - sigma, y + sigma]
        inputs = [of(*pair) for pair in zip(data.domain.x, others.x, strict=True)]
        known[log] = [*inputs, of(y, others.y, *bars)]
    return known[log]


class Scene:
    """With one input, the curve through its points. With several, one of three views:

    observed against predicted; a slice along one input, with the others in the middle of their
    range and each point moved along the fit to that slice; or a contour map of the first curve.
    """

    def __init__(self, outcome: Outcome) -> None:
        self.outcome, self.view, inputs = outcome, outcome.analysis.view, len(outcome.x)
        self.mode: str = "curve" if inputs == 1 else self.view.several_inputs
        if self.mode == "contour" and inputs > 2:
            self.mode = "observed"
        self.along = min(self.view.slice_input, inputs - 1) if self.mode == "slice" else 0
        self.results = outcome.results[:1] if self.mode == "contour" else outcome.results

    @property
    def x_title(self) -> str:
        own = "Predicted" if self.mode == "observed" else self.outcome.x[self.along].title
        return own if self.view.x_title is None else self.view.x_title

    @property
    def y_title(self) -> str:
        if self.view.y_title is not None:
            return self.view.y_title
        if self.mode == "contour":
            return self.outcome.x[1].title
        titles = list(dict.fromkeys(result.response.y_title for result in self.results))
        title = ", ".join(titles) if len(titles) <= 3 else f"{titles[0]} … {titles[-1]}"
        title += " − blank" * self.outcome.analysis.settings.response.subtract_blank
        return title + ", other inputs at mid-range" * (self.mode == "slice")

    @property
    def has_residuals(self) -> bool:
        """On a map, no axis is the response."""
        return self.view.residuals and self.mode != "contour"

    @property
    def residual_title(self) -> str:
        weighted = self.outcome.analysis.settings.fit.weighting.kind != "none"
        return "Weighted residual" if weighted else "Residual"

    @property
    def hides_points(self) -> bool:
        """Whether a logarithmic axis has no place for some of them."""
        ends = self._ends() if self.mode == "curve" else []
        logs = self.view.log_x, self.view.log_y
        return any(log and (v <= 0).any() for e in ends for log, v in zip(logs, e, strict=True))

    def _ends(self) -> list[list[Array]]:
        return [_ends(r.response, self.view.log_x or self.view.log_y) for r in self.results]

    def scales(self) -> tuple[Scale, Scale]:
        """The axes follow the points and not the curve, so that they hold still in a refit."""
        across = -1 if self.mode == "observed" else self.along
        xs = [ends[across] for ends in self._ends()]
        ys = [ends[1 if self.mode == "contour" else -1] for ends in self._ends()]
        for result in self.results if self.mode in ("observed", "slice") else ():
            count = result.response.output.data.domain.count
            moved = self.used(result, np.arange(0, count, count // _MOVED_SAMPLE + 1))
            xs, ys = [*xs, moved.x], [*ys, moved.y]
        view, pins = self.view, [trace.y for _, _, trace in self.pins()]
        return (
            Scale.over(xs, (), view.log_x, view.x_limits),
            Scale.over(ys, pins, view.log_y, view.y_limits),
        )

    def _placed(self, fit: Fit | None, x: Inputs, y: Array) -> tuple[Array, Array]:
        if self.mode in ("curve", "contour"):
            return x[0], y if self.mode == "curve" else x[1]
        if fit is None:
            return x[self.along] if self.mode == "slice" else np.full_like(y, np.nan), y
        if self.mode == "observed":
            return fit.values(x), y
        return x[self.along], y - fit.values(x) + fit.values(self._slice(fit, x[self.along]))

    def _slice(self, fit: Fit, values: Array) -> Inputs:
        return tuple(
            values if i == self.along else np.full_like(values, middle)
            for i, middle in enumerate(fit.domain.middles)
        )

    def used(self, result: Result, some: Indices | None = None) -> Dots:
        """The points that were fitted, or `some` of them."""
        output = result.response.output
        domain, y = output.data.domain, output.data.ys[output.index]
        if some is None:
            return Dots(*self._placed(result.fit, domain.x, y), domain.rows)
        return Dots(
            *self._placed(result.fit, take(domain.x, some), y[some]), domain.table_rows(some)
        )

    def left_out(self, result: Result, some: Indices | None = None) -> Dots:
        """Points that are drawn hollow."""
        points, rows = result.response.left_out, slice(None) if some is None else some
        placed = self._placed(result.fit, take(points.x, rows), points.y[rows])
        return Dots(*placed, points.rows[rows])

    def residuals(self, fit: Fit, some: Indices | None = None) -> Array:
        """Of the points used, times √w, so that they scatter evenly if the weights are right."""
        rows = slice(None) if some is None else some
        plain = fit.y[rows] - fit.values(take(fit.domain.x, rows))
        return plain if fit.root_weights is None else plain * fit.root_weights[rows]

    def left_out_residuals(self, result: Result, fit: Fit, some: Indices | None = None) -> Array:
        points, rows = result.response.left_out, slice(None) if some is None else some
        if not len(y := points.y[rows]):
            return y
        x = take(points.x, rows)
        with np.errstate(all="ignore"):
            return (y - (fitted := fit.values(x))) / fit.weights.spread(x, fitted)

    def suspects(self, result: Result) -> Indices:
        """Their places among the points used."""
        return suspect_places(result, result.fit) if result.fit else np.empty(0, np.intp)

    def unknowns(self, result: Result) -> tuple[Array, Array]:
        """Each unknown's x before dilution, and its reading."""
        if self.mode == "curve" and unknowns_for(self.outcome, result):
            found = or_reason(lambda: unknowns_of(self.outcome, result))
            if not isinstance(found, str):
                solved = np.isfinite(found.undiluted)
                return found.undiluted[solved], found.reading[solved]
        return np.empty(0), np.empty(0)

    def error_bars(self, result: Result) -> Array | None:
        """σ for each point used, if a column gives it."""
        data = result.response.output.data
        return data.column if data.weighting.kind == "sigma" and self.mode != "contour" else None

    def trace(self, fit: Fit, window: Span | None = None) -> Trace | None:
        """The curve over the fitted range, or over the part of it that is in `window`."""
        if self.mode not in ("curve", "slice"):
            return None
        low, high = fit.domain.ranges[self.along]
        if window:
            low, high = max(low, window[0]), min(high, window[1])
        elif self.view.log_x and low <= 0:
            values = fit.domain.x[self.along]
            low = float(values.min(where=values > 0, initial=np.inf))
        if not low <= high or (self.view.log_x and low <= 0):
            return None
        count = max(_CURVE_POINTS, 8 * len(fit.solution.names))
        x = (np.geomspace if self.view.log_x else np.linspace)(low, high, count)
        points, view = self._slice(fit, x), self.view
        few = len(self.results) <= len(COLOURS)  # the bands of many curves would be one fog
        if not (few and fit.has_errors and (view.confidence_band or view.prediction_band)):
            return Trace(x, fit.values(points))
        at = fit.predict(points, view.prediction_band)
        return Trace(
            x,
            at.y,
            at.confidence if view.confidence_band else None,
            at.prediction if view.prediction_band else None,
        )

    def pins(self) -> list[tuple[str, str, Trace]]:
        """The name, colour and curve of each pinned fit of the columns on show."""
        analysis, found = self.outcome.analysis, []
        shown = {result.response.key.y for result in self.results}
        for i, pin in enumerate(analysis.pins):
            if pin.points and pin.x == analysis.settings.columns.x and pin.key.y in shown:
                x, y = np.array(pin.points).T
                column = self.outcome.x[0].column
                if column and column.kind not in ("number", "text"):
                    x = x * SECONDS[pin.time_unit] / SECONDS[analysis.settings.columns.time_unit]
                found.append((pin.name, colour(len(self.results) + i), Trace(x, y)))
        return found

    def surface(self, fit: Fit, steps: int = 80) -> tuple[Array, Array, Array]:
        """A grid over both inputs, and the fit on it: a row for each value of the second."""
        logs = self.view.log_x, self.view.log_y
        across, up = (
            (np.geomspace if log and low > 0 else np.linspace)(low, high, steps)
            for log, (low, high) in zip(logs, fit.domain.ranges, strict=True)
        )
        heights = fit.values(tuple(grid.ravel() for grid in np.meshgrid(across, up)))
        return across, up, heights.reshape(steps, steps)
