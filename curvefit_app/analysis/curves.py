"""The curves stage: which of each curve's observations are fitted, and with what weights."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import structs

from curvefit_app.analysis.response import Response
from curvefit_app.analysis.samples import Samples
from curvefit_app.analysis.sd_units import in_unit_of
from curvefit_app.arrays import Array, Indices, Inputs, Mask, take
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.rows import OUT_OF_RANGE, Output, Reason, Series, Skipped, prepare
from curvefit_app.fitting.spec import Weighting
from curvefit_app.memo import same_values
from curvefit_app.progress import checkpoint
from curvefit_app.project.columns import Axis, axis_of
from curvefit_app.project.records import CurveKey, Unknown
from curvefit_app.project.roles import READ_AS_UNKNOWNS, Role
from curvefit_app.project.settings import ResponseRule, RowRule
from curvefit_app.tables.table import ColumnId

EXCLUDED = "excluded by the user"
SUBTRACTED = "a blank that was subtracted"
NO_STANDARD = "a blank, which is not fitted under acceptance limits"
REJECTED = "rejected for missing its acceptance limit"
BLANK_OFF_ZERO = "a blank"


class CurveRules(NamedTuple):
    response: ResponseRule
    rows: RowRule
    weighting: Weighting
    has_limits: bool  # whether acceptance limits apply


@dataclass(frozen=True, eq=False)
class Points:
    """Some of a curve's observations."""

    x: Inputs
    y: Array
    rows: Indices  # in the table
    columns: Indices  # places in the curve's `y_columns`


@dataclass(frozen=True, eq=False)
class CurveInputs:
    """All that decides one curve's rows, and so its key in the cache."""

    response: Response
    weights: Series | None
    ungrouped: tuple[Skipped, ...]
    rules: CurveRules
    has_roles: bool = False  # as in `Samples`
    x_sd: Series | None = None
    dilutions: Array | None = None  # of its QCs, and 1 for the other observations
    rejected: tuple[int, ...] = ()  # places in the response's arrays


@dataclass(frozen=True, eq=False)
class CurveData:
    """The observations behind one curve, sorted into those that are fitted and the rest."""

    inputs: CurveInputs
    output: Output  # what the engine fits
    error: CurvefitError | None = None

    @property
    def response(self) -> Response:
        return self.inputs.response

    @property
    def key(self) -> CurveKey:
        return self.response.key

    @property
    def label(self) -> str:
        return self.response.label

    @property
    def group(self) -> str | None:
        return self.response.key.group

    @property
    def y_columns(self) -> tuple[str, ...]:
        return self.response.y_columns

    @property
    def y_name(self) -> str:
        return self.response.y_name

    @property
    def y_title(self) -> str:
        return self.response.y_title

    @cached_property
    def fitted(self) -> Points:
        """In the order of the fit's own rows."""
        return self.points(np.delete(np.arange(len(self.response.roles)), self.output.lost))

    @cached_property
    def left_out(self) -> Points:
        """Not fitted, though they have every x and a y. A diluted QC is at its diluted x."""
        points = self.points(self._left_out_places)
        if (dilutions := self.inputs.dilutions) is None:
            return points
        return replace(points, x=(points.x[0] / dilutions[self._left_out_places],))

    @property
    def excluded(self) -> Mask:
        """Which of `left_out` the user excluded."""
        return self.response.excluded[self._left_out_places]

    @cached_property
    def _left_out_places(self) -> Indices:
        response, lost = self.response, self.output.lost
        values = [series.values[lost] for series in (*response.x, response.y)]
        is_read = np.isin(response.roles[lost], READ_AS_UNKNOWNS)  # their x is no dose
        complete: Indices = lost[np.isfinite(values).all(axis=0) & ~is_read]
        return complete

    def points(self, places: Indices) -> Points:
        """The observations at these places in the response's arrays."""
        response = self.response
        rows = places if response.rows is None else response.rows[places]
        per_column = max(1, len(response.roles) // len(response.y_columns))
        x = take(tuple(series.values for series in response.x), places)
        return Points(x, response.y.values[places], rows, places // per_column)

    def reads(self, unknown: Unknown) -> bool:
        y, group = unknown.y, unknown.group
        return (y is None or y in self.y_columns) and (group is None or group == self.group)


def curves_of(
    samples: Samples,
    responses: Sequence[Response],
    rules: CurveRules,
    earlier: Sequence[CurveData] = (),
    dilutions: Array | None = None,
) -> tuple[CurveData, ...]:
    """A curve whose inputs equal those of an `earlier` one is that very one, and keeps its fit.

    `dilutions` has one for each row of the table.
    """
    weighting, is_sigma = rules.weighting, rules.weighting.kind == "sigma"
    weights_of = x_sd_of = _per_row(samples, None, None)
    if weighting.kind in ("column", "sigma"):
        if weighting.column is None and not (is_sigma and weighting.y_sigma):
            other = ", or give one SD for every y" if is_sigma else ""
            raise CurvefitError(f"Choose the column that holds the weights{other}.")
        measured = samples.y if is_sigma else ()
        weights_of = _per_row(samples, weighting.column, weighting.y_sigma, measured)
    if is_sigma:
        x_sd_of = _per_row(samples, weighting.x_sigma_column, weighting.x_sigma, samples.x[:1])
    has_roles = samples.has_roles or bool(rules.response.zero or rules.response.hundred)
    ungrouped = (*samples.ungrouped, *_groups_not_fitted(samples, responses))
    if earlier and earlier[0].inputs.rules == rules:  # compared once, and not for every curve
        rules = earlier[0].inputs.rules
    known, curves = {curve.key: curve for curve in earlier}, {}
    sharing_rows: dict[int, list[CurveInputs]] = {}
    for response in responses:
        weights = weights_of(response)
        if weights and is_sigma:
            weights = replace(weights, values=response.sd_from_column(weights.values))
        x_sd, rows = x_sd_of(response), response.rows
        factors = dilutions if dilutions is None or rows is None else dilutions[rows]
        inputs = CurveInputs(response, weights, ungrouped, rules, has_roles, x_sd, factors)
        if response.key in known and same_values(known[response.key].inputs, inputs):
            curves[response.key] = known[response.key]
        else:
            has_own_sds = is_sigma and response.is_scaled
            sharing = id(response if has_own_sds else response.excluded)
            sharing_rows.setdefault(sharing, []).append(inputs)
    for outputs in sharing_rows.values():
        checkpoint()
        curves |= {curve.key: curve for curve in _prepared(outputs)}
    return tuple(curves[response.key] for response in responses)


def _per_row(
    samples: Samples, column: ColumnId | None, constant: float | None, measured: Sequence[Axis] = ()
) -> Callable[[Response], Series | None]:
    """What gives a response's weights or SDs: the column if there is one, or else the constant.

    `measured` are the columns that SDs describe.
    """
    if column is not None:
        axis = axis_of(samples.table, column, samples.choice.time_unit)
        if measured:
            axis = in_unit_of(axis, measured)
        return lambda response: axis.series(response.rows)
    if constant:
        return lambda response: Series("the SD", np.full(len(response.roles), constant))
    return lambda _: None


def _groups_not_fitted(samples: Samples, responses: Sequence[Response]) -> Iterator[Skipped]:
    fitted = {response.key.group for response in responses}
    apart = {n: rows for n, rows in samples.groups.items() if n not in fitted and rows is not None}
    if apart:
        reason = f"{listing(list(map(str, apart)))}: a control or a blank, with no curve of its own"
        yield Skipped(reason, np.sort(np.concatenate(list(apart.values()))))


def with_rejected(curve: CurveData, places: Indices) -> CurveData:
    """The curve with more standards left out."""
    rejected = (*curve.inputs.rejected, *places.tolist())
    return next(_prepared([replace(curve.inputs, rejected=rejected)]))


def with_none_rejected(curve: CurveData) -> CurveData:
    if not curve.inputs.rejected:
        return curve
    return next(_prepared([replace(curve.inputs, rejected=())]))


def _prepared(outputs: Sequence[CurveInputs]) -> Iterator[CurveData]:
    """Outputs with the same x and exclusions."""
    first, weights, x_sd = outputs[0].response, outputs[0].weights, outputs[0].x_sd
    response_rule, row_rule, weighting, has_limits = outputs[0].rules
    reasons: list[Reason] = [(EXCLUDED, first.excluded)]
    if response_rule.subtract_blank:
        reasons.append((SUBTRACTED, first.is_blank))
    if has_limits and len(first.x) == 1:
        reasons.append((NO_STANDARD, first.roles == Role.BLANK))
    if outputs[0].has_roles:
        reasons += [(why, first.roles == role) for role in Role if (why := role.facts.not_fitted)]
        reasons.append((BLANK_OFF_ZERO, (first.roles == Role.BLANK) & (first.x[0].values != 0)))
    if rejected := outputs[0].rejected:
        reasons.append((REJECTED, np.isin(np.arange(len(first.roles)), rejected)))
    low, high = row_rule.x_range
    if low is not None or high is not None:
        x = first.x[0].values
        below, above = x < (-np.inf if low is None else low), x > (np.inf if high is None else high)
        reasons.append((OUT_OF_RANGE, below | above))
    ys, fault = [inputs.response.y for inputs in outputs], None
    # The engine only shows the columns, so it gets their names.
    if weights and weighting.column is not None:
        weighting = structs.replace(weighting, column=weights.label)
    if x_sd and weighting.x_sigma_column is not None:
        weighting = structs.replace(weighting, x_sigma_column=x_sd.label)
    try:
        prepared = prepare(first.x, ys, weighting, weights, reasons, first.rows, x_sd)
    except CurvefitError as error:  # the points can still be shown
        prepared = prepare(first.x, ys, Weighting(), None, reasons, first.rows)
        fault = error.with_traceback(None)
    for inputs, output in zip(outputs, prepared, strict=True):
        own = CurvefitError(inputs.response.fault) if inputs.response.fault else fault
        yield CurveData(inputs, replace(output, skipped=output.skipped + inputs.ungrouped), own)
