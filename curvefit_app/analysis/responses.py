"""From a table to the rows of each curve: one for every output and group."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from curvefit_app.arrays import Array, Indices, Inputs, Mask, take
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.rows import Output, Reason, Series, Skipped, prepare
from curvefit_app.fitting.spec import Weighting
from curvefit_app.memo import Memo
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import Axis, axis_of, column_named
from curvefit_app.project.settings import Unknown
from curvefit_app.tables.groups import groups_of

EXCLUDED = "excluded by the user"
OUT_OF_RANGE = "outside the chosen x range"
SUBTRACTED = "a blank that was subtracted"


@dataclass(frozen=True, eq=False)
class Points:
    x: Inputs
    y: Array
    rows: Indices


@dataclass(frozen=True, eq=False)
class Response:
    """The rows behind one curve. Every y here has had `blank_offset` taken off."""

    label: str  # tells it from the other curves
    y_name: str
    y_title: str
    group: str | None
    output: Output
    left_out: Points  # not fitted, though they have every x and a y
    excluded: Mask  # which of `left_out` the user excluded
    blanks: Array  # readings at x = 0 that the user did not exclude, fitted or not
    blank_offset: float
    unplaced: Points  # readings with no x, which may be unknowns
    error: CurvefitError | None = None

    def reads(self, unknown: Unknown) -> bool:
        own = unknown.curve in (None, self.label, self.y_name)
        return own and unknown.group in (None, self.group)


@dataclass(frozen=True, eq=False)
class Responses:
    x: tuple[Axis, ...]
    each: tuple[Response, ...]


def responses_of(analysis: Analysis, axes: Memo[Axis] | None = None) -> Responses:
    table, settings, axes = analysis.table, analysis.settings, axes or Memo(1)
    if not (settings.x and settings.y):
        raise CurvefitError("Choose a column for x and one for y.")

    def axis(name: str) -> Axis:
        key = column_named(table, name), table.row_count, settings.time_unit
        # Only an input is worth keeping: it remembers how to sort its rows.
        return axes.get(key, lambda: axis_of(*key)) if name == settings.x[0] else axis_of(*key)

    x, ys, weighting = (
        tuple(map(axis, settings.x)),
        list(map(axis, settings.y)),
        settings.fit.weighting,
    )
    weights = None
    if weighting.kind in ("column", "sigma"):
        if weighting.column is None:
            raise CurvefitError("Choose the column that holds the weights.")
        weights = axis(weighting.column)
    groups: dict[str | None, Indices | None] = {None: None}
    homeless: tuple[Skipped, ...] = ()
    if settings.group and (column := column_named(table, settings.group)):
        named, empty = groups_of(column)
        if not named:
            raise CurvefitError(f"{column.name} is empty, so there are no groups to fit.")
        groups = dict(named.items())
        homeless = (Skipped(f"{column.name} is empty", empty),) if len(empty) else ()
    excluded = analysis.excluded.mask(table.row_count)
    each = [
        replace(found, output=replace(found.output, skipped=found.output.skipped + homeless))
        for group, rows in groups.items()
        for found in _of_group(analysis, x, ys, weights, excluded, group, rows)
    ]
    return Responses(x, tuple(each))


def _stacked(parts: Sequence[Series], label: str) -> Series:
    """Replicate columns, end to end."""
    size, gaps = len(parts[0].values), []
    for i, part in enumerate(parts):
        own = [*part.gaps, (f"{part.label} has no number", ~np.isfinite(part.values))]
        gaps += [(why, np.pad(mask, (i * size, (len(parts) - 1 - i) * size))) for why, mask in own]
    return Series(label, np.concatenate([part.values for part in parts]), gaps)


def _of_group(
    analysis: Analysis,
    x_axes: Sequence[Axis],
    y_axes: Sequence[Axis],
    weights: Axis | None,
    excluded: Mask,
    group: str | None,
    rows: Indices | None,
) -> list[Response]:
    settings = analysis.settings
    ys, titles = [axis.series(rows) for axis in y_axes], [axis.title for axis in y_axes]
    if settings.replicate_columns and len(ys) > 1:
        rows = np.tile(np.arange(len(excluded)) if rows is None else rows, len(ys))
        ys, titles = [_stacked(ys, ", ".join(settings.y))], [", ".join(titles)]
    x = [axis.series(rows) for axis in x_axes]
    inputs = tuple(series.values for series in x)
    excluded = excluded if rows is None else excluded[rows]
    reasons: list[Reason] = [(EXCLUDED, excluded)]
    is_blank = (inputs[0] == 0) & ~excluded & (len(x) == 1)
    blanks = [y.values[is_blank][np.isfinite(y.values[is_blank])] for y in ys]
    offsets = [0.0] * len(ys)
    if settings.subtract_blank:
        reasons.append((SUBTRACTED, is_blank))
        offsets = [float(np.sort(own).mean()) if len(own) else 0.0 for own in blanks]
        ys = [replace(y, values=y.values - offset) for y, offset in zip(ys, offsets, strict=True)]
    low, high = settings.x_range
    if low is not None or high is not None:
        below = inputs[0] < (-np.inf if low is None else low)
        reasons.append((OUT_OF_RANGE, below | (inputs[0] > (np.inf if high is None else high))))
    error, column = None, weights.series(rows) if weights else None
    try:
        outputs = prepare(x, ys, settings.fit.weighting, column, reasons, rows)
    except CurvefitError as fault:  # the points can still be shown
        outputs = prepare(x, ys, Weighting(), None, reasons, rows)
        error = fault.with_traceback(None)
    found = []
    for y, title, output, own, offset in zip(ys, titles, outputs, blanks, offsets, strict=True):
        lost = output.lost[np.isfinite(y.values[output.lost])]
        placed = np.all(np.isfinite(take(inputs, lost)), axis=0)
        left_out, unplaced = (
            Points(take(inputs, some), y.values[some], some if rows is None else rows[some])
            for some in (lost[placed], lost[~placed & ~excluded[lost]])
        )
        label = y.label if group is None else group if len(ys) == 1 else f"{y.label}, {group}"
        no_blanks = CurvefitError(f"There is no blank to subtract: no reading of {label} at x = 0.")
        found.append(
            Response(
                label, y.label, title, group, output, left_out, excluded[lost[placed]],
                own - offset, offset, unplaced,
                no_blanks if settings.subtract_blank and not len(own) else error,
            )
        )  # fmt: skip
    return found
