"""Builders of the marks that show readings: points, residuals, error bars, suspects, unknowns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from curvefit_app.analysis.diagnosis.residuals import suspect_places
from curvefit_app.analysis.readings.calibration import unknowns_of
from curvefit_app.analysis.readings.table_unknowns import unknowns_for
from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.errors import or_reason
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.plot.marks import (
    Depth,
    LegendEntry,
    Mark,
    Markers,
    Polyline,
    strokes,
)
from curvefit_app.presentation.plot.scene import CROWD, CurvePoints, PlottedCurve, Scene
from curvefit_app.presentation.plot.style import (
    DOTTED,
    FAINT,
    GREY,
    INK,
    Pen,
    Symbol,
    marker_size,
    ring,
)
from curvefit_app.progress import checkpoint
from curvefit_app.project.roles import Role

_MOST_BARS = 2_000
_MOST_GUIDES = 12
_MOST_RINGS = 300

ROLE_SYMBOLS = {
    Role.QC: Symbol(GREY, 5.2, "star", outline=0.7),
    Role.ANCHOR: Symbol(GREY, 8.5, "square", outline=0.7),
}


def points(scene: Scene) -> Iterator[Markers]:
    """Points that do not move with the fit are the same marks after a refit, so stay drawn."""
    for curve in scene.curves:
        checkpoint()
        make = partial(_points_of, scene, curve)
        key = "points", scene.mode, scene.symbol(curve), scene.shows_means, scene.scales[0].zero
        yield from make() if scene.points_move else curve.kept(key, make)


def _points_of(scene: Scene, curve: PlottedCurve) -> list[Markers]:
    return [
        mark
        for readings in scene.readings(curve, sampled=scene.is_draft and scene.points_move)
        if not (scene.shows_means and readings.places is not None)
        for mark in _by_role(
            scene, _markers(scene, curve, readings, *scene.position(curve, readings))
        )
    ]


def _by_role(scene: Scene, mark: Markers) -> Iterator[Markers]:
    """QCs get a symbol of their own, and anchors a frame."""
    samples, cells = scene.outcome.samples, mark.observations
    if not (samples.has_roles and cells):
        yield mark
        return
    rows = np.arange(len(mark.x)) if cells.rows is None else cells.rows

    def part(chosen: Mask) -> Markers:
        columns = None if cells.columns is None else cells.columns[chosen]
        own = replace(cells, rows=rows[chosen], columns=columns)
        return replace(mark, x=mark.x[chosen], y=mark.y[chosen], observations=own)

    is_qc, is_anchor = (samples.roles[rows] == role for role in (Role.QC, Role.ANCHOR))
    if is_qc.any():
        symbol = replace(ROLE_SYMBOLS[Role.QC], colour=mark.symbol.colour)
        yield replace(part(is_qc), symbol=symbol, meaning="Stars: QCs, which are not fitted.")
    if not is_qc.all():
        yield part(~is_qc) if is_qc.any() else mark
    if is_anchor.any():
        x, y = mark.x[is_anchor], mark.y[is_anchor]
        yield Markers(x, y, ROLE_SYMBOLS[Role.ANCHOR], meaning="Framed: anchors.")


def role_legend(scene: Scene) -> list[LegendEntry]:
    samples = scene.outcome.samples
    roles = [role for role in ROLE_SYMBOLS if samples.has_roles and (samples.roles == role).any()]
    return [LegendEntry(role.label, symbol=ROLE_SYMBOLS[role]) for role in roles]


def _markers(
    scene: Scene, curve: PlottedCurve, readings: CurvePoints, x: Array, y: Array
) -> Markers:
    symbol, meaning = scene.symbol(curve), ""
    if readings.places is None:
        colour = (
            FAINT if len(curve.data.left_out.y) > CROWD else symbol.colour
        )  # or they look solid
        symbol = Symbol(colour, max(symbol.size, 2.7), symbol.shape, outline=0.8)
        meaning = "Hollow: left out."
    return Markers(x, y, symbol, readings.observations, meaning=meaning)


def residuals(scene: Scene) -> Iterator[Markers]:
    """Those of many small curves are kept, so that a change to one leaves the others drawn."""
    look = scene.mode, scene.along, scene.marker_size, scene.scales[0].zero
    for curve, fit in scene.fitted:
        make = partial(_residuals_of, scene, curve, fit)
        if scene.is_large:
            yield from make()
        else:
            yield from curve.kept_with_fit("residual marks", (look, curve.style), make)


def _residuals_of(scene: Scene, curve: PlottedCurve, fit: Fit) -> list[Markers]:
    checkpoint()
    marks: list[Markers] = []
    for readings in scene.readings(curve, sampled=scene.is_draft):
        x, y = scene.position(curve, readings)[0], _weighted_residuals(fit, readings)
        if readings.places is not None:
            scene.choose_draft_points(curve, x, y)
        marks += _by_role(scene, _markers(scene, curve, readings, x, y))
    return marks


@np.errstate(all="ignore")
def _weighted_residuals(fit: Fit, readings: CurvePoints) -> Array:
    """Times √w, so that they scatter evenly if the weights are right."""
    fitted = fit.values(readings.x)
    plain = readings.y - fitted
    if readings.places is None:
        return plain / fit.weights.spread(readings.x, fitted)
    return plain if fit.root_weights is None else plain * fit.root_weights[readings.places]


def error_bars(scene: Scene) -> Iterator[Mark]:
    step = scene.count // _MOST_BARS + 1
    meaning = "Bars: ± σ." if step == 1 else f"Bars: ± σ, on one point in {step:,}."
    for curve in scene.curves:
        if curve.sigma is None or scene.mode == "contour" or scene.shows_means:
            continue
        places, colour = np.arange(0, curve.count, step), curve.style.colour
        x, y = scene.position(curve, scene.used(curve, places))
        ends = strokes(x, y - curve.sigma[places], x, y + curve.sigma[places])
        yield Polyline(*ends, Pen(colour), meaning=meaning)
        if scene.count <= CROWD:
            yield Markers(*ends, Symbol(colour, scene.marker_size, "cap"), depth=Depth.LINES)
        if (x_sd := curve.data.output.data.x_sd) is not None and scene.mode == "curve":
            yield Polyline(*strokes(x - x_sd[places], y, x + x_sd[places], y), Pen(colour))


def suspects(scene: Scene, as_residuals: bool = False) -> Iterator[Mark]:
    symbol, meaning = ring(scene.marker_size), "Ringed: suspect, but used."
    for curve, fit in scene.fitted if as_residuals or not scene.shows_means else ():
        checkpoint()
        if len(places := suspect_places(curve.result, fit)):
            readings = scene.used(curve, places)
            x, y = scene.position(curve, readings)
            y = _weighted_residuals(fit, readings) if as_residuals else y
            yield Markers(x, y, symbol, depth=Depth.FINDINGS, meaning=meaning)


def unknowns(scene: Scene) -> Iterator[Mark]:
    """A cross on the curve and, for a few, dotted lines from there to both axes."""
    pairs = [np.empty((2, 0))]
    for curve, _ in scene.fitted if scene.mode == "curve" else ():
        if unknowns_for(scene.outcome, curve.result):
            found = or_reason(partial(unknowns_of, scene.outcome, curve.result))
            if not isinstance(found, str):
                solved = np.isfinite(found.undiluted)
                pairs.append(np.array([found.undiluted[solved], found.reading[solved]]))
    x, y = np.hstack(pairs)
    meaning = "Crosses: unknowns."
    if len(x) > _MOST_GUIDES:  # small, and behind the standards, which they would bury
        yield Markers(x, y, Symbol(GREY, 3.6, "cross"), depth=Depth.LINES, meaning=meaning)
    elif len(x):
        yield Markers(x, y, Symbol(INK, 5.5, "cross"), depth=Depth.FINDINGS, meaning=meaning)
        for ends in ((-np.inf, y), (x, -np.inf)):
            yield Polyline(*strokes(x, y, *ends), Pen(GREY, dash=DOTTED))


def selection(marks: Sequence[Mark], rows: Indices, row_count: int) -> list[Mark]:
    """Rings round the points of a few selected rows; those of many change colour."""
    chosen = np.zeros(row_count, bool)
    chosen[rows] = True
    found: list[Mark] = []
    for mark in marks:
        if isinstance(mark, Markers) and mark.observations:
            own, few = mark.observations.rows, len(rows) <= _MOST_RINGS
            places = rows if own is None else np.flatnonzero(chosen[own])
            symbol = ring(mark.symbol.size, INK) if few else replace(mark.symbol, colour=INK)
            if len(places):
                found.append(Markers(mark.x[places], mark.y[places], symbol, depth=Depth.SELECTION))
    return found


def count_off_log_axes(scene: Scene) -> int:
    """The fitted points at or below zero, for which a logarithmic axis has no place."""
    log_x, log_y = logs = scene.view.log_x, scene.view.log_y

    def count(curve: PlottedCurve) -> int:
        x, y = scene.position(curve, scene.used(curve))
        return int(np.count_nonzero((x <= 0) & log_x | (y <= 0) & log_y))

    if not any(logs) or (scene.is_draft and scene.points_move):
        return 0
    if scene.points_move:
        return sum(map(count, scene.curves))
    key = "off log", scene.mode, logs, scene.scales[0].zero
    return sum(c.kept(key, partial(count, c)) for c in scene.curves)


def is_all_off_log_axes(scene: Scene) -> bool:
    return 0 < count_off_log_axes(scene) == sum(curve.count for curve in scene.curves)


def means(scene: Scene) -> Iterator[Mark]:
    """Replicates as their mean, with a bar if there are several. The fit still uses each one."""
    if not scene.shows_means:
        return
    meaning = f"Points: mean ± {scene.view.error_bars.upper()} of the replicates."
    size = marker_size(sum(len(scene.means(curve)[0]) for curve in scene.curves))
    for curve in scene.curves:
        (x, mean, half), colour = scene.means(curve), curve.style.colour
        x = scene.with_zero_placed(x)
        ends = strokes(x, mean - half, x, mean + half)
        yield Polyline(*ends, Pen(colour))
        yield Markers(*ends, Symbol(colour, size, "cap"), depth=Depth.LINES)
        yield Markers(x, mean, replace(scene.symbol(curve), size=size), meaning=meaning)
