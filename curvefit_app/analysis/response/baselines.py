"""What a curve's readings are measured against: its blanks, or the 0% and 100% controls."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from curvefit_app.analysis.response.observations import Response, excluding, observations_of
from curvefit_app.analysis.response.plates import Anchor, Plates
from curvefit_app.analysis.response.signal import signals_of
from curvefit_app.analysis.samples import Roles, Samples, rows_called
from curvefit_app.arrays import Indices
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.uncertainty.blank import Blank
from curvefit_app.project.exclusions import Exclusions
from curvefit_app.project.roles import WITHOUT_X, Role
from curvefit_app.project.settings import ResponseRule
from curvefit_app.tables.table import ColumnId

_Groups = dict[str | None, Indices | None]
_MOST_ROWS = 200_000  # a longer table is a recording, and has no controls to offer
_BLANK_NAME = re.compile(r"(?<![a-z])(blanks?|blk|background)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class _Baseline:
    """Some named rows, as observations of each output."""

    name: str
    outputs: dict[ColumnId, Response]
    plates: Plates

    def anchor_for(self, response: Response) -> Anchor:
        """Those in the curve's own rows; else those of its plates, or of its files; else all."""
        own = self.outputs[response.key.y]
        usable = own.is_read
        if own.rows is not None and response.rows is not None:
            within = np.isin(own.rows, response.rows)
            for numbers in self.plates.numbers:
                if not within.any():
                    within = np.isin(numbers[own.rows], numbers[response.rows])
            usable = usable & within if within.any() else usable
        return Anchor.among(own, usable)


class Responses:
    """A response for each curve. What no exclusion can change is worked out only once.

    A group of nothing but controls or blanks is no curve.
    """

    def __init__(self, samples: Samples, rule: ResponseRule) -> None:
        self._samples, signals = samples, signals_of(samples, rule)
        named = [(name, _rows_named(samples, name)) for name in (rule.zero, rule.hundred) if name]
        roles = samples.roles.copy() if named else samples.roles
        for _, rows in named:
            roles[rows] = Role.CONTROL
        self._roles, curves = roles, _curves_among(samples, roles)
        self._curves = list(observations_of(samples, signals, curves, roles))
        if len(named) < 2:
            named = [_shared_blanks(samples, curves, roles)] if rule.subtract_blank else []
        elif rule.zero == rule.hundred:
            raise CurvefitError(f"{rule.zero} cannot be both the 0% and the 100% control.")
        self._baselines = {
            name: list(observations_of(samples, signals, {name: rows}, roles))
            for name, rows in named
        }

    @cached_property
    def _plates(self) -> Plates:
        return Plates(self._samples, self._roles)

    def without(self, excluded: Exclusions) -> tuple[Response, ...]:
        table, baselines = self._samples.table, []
        for name, own in self._baselines.items():
            outputs = {each.key.y: each for each in excluding(own, excluded, table.row_count)}
            baselines.append(_Baseline(name, outputs, self._plates))
        responses = excluding(self._curves, excluded, table.row_count)
        if len(baselines) == 2:  # a blank would be taken off the controls too, and so cancels
            return tuple(_as_percentage(response, *baselines) for response in responses)
        if baselines:
            return tuple(_less_blank(response, baselines[0]) for response in responses)
        return tuple(responses)


def possible_controls(samples: Samples) -> tuple[str, ...]:
    """The groups at a single x, and the named controls and blanks; none unless there are two."""
    return _possible_controls(samples) if len(samples.roles) <= _MOST_ROWS else ()


@lru_cache(1)  # the window asks at every edit
def _possible_controls(samples: Samples) -> tuple[str, ...]:
    x = np.nan_to_num(samples.x[0].values)
    names = [name for name, rows in samples.groups.items() if name and not np.ptp(x[rows])]
    if (column := samples.name_column) and (samples.roles == Role.CONTROL).any():
        rows = np.flatnonzero(np.isin(samples.roles, (Role.CONTROL, Role.BLANK)))
        names += filter(None, (column.written(row).strip() for row in rows.tolist()))
    found = tuple(dict.fromkeys(names))
    return found if len(found) > 1 else ()


def _rows_named(samples: Samples, name: str) -> Indices:
    """A group or, failing that, the rows with that name, well or type."""
    if (group := samples.groups.get(name)) is not None:
        return group
    if len(rows := rows_called(samples, name)):
        return rows
    groups = [group for group in samples.groups if group]
    others = f"; the groups are {listing(groups, 12)}" if groups else ""
    raise CurvefitError(
        f"No group or sample is called “{name}”, so it cannot be a control{others}."
    )


def _curves_among(samples: Samples, roles: Roles) -> _Groups:
    """The groups that have something to fit. If none has, they all stay, to say so.

    A group with no dose is a control or a blank. But one that a type column says holds samples is
    an analyte whose standards are missing, and that is a fault.
    """
    groups = samples.groups
    if None in groups:
        return groups
    aside = [Role.BLANK, *WITHOUT_X]
    if samples.type_column is not None:
        aside.remove(Role.UNKNOWN)
    is_aside = np.isin(roles, aside)
    return {name: rows for name, rows in groups.items() if not is_aside[rows].all()} or groups


def _shared_blanks(samples: Samples, curves: _Groups, roles: Roles) -> tuple[str, Indices]:
    """The blanks that belong to no curve, and what they are called.

    A vehicle control at x = 0 looks like a blank, so of several such groups only those that are
    called blanks serve.
    """
    apart = {name: rows for name, rows in samples.groups.items() if name and name not in curves}
    for skipped in samples.ungrouped:
        apart["the rows in no group"] = skipped.rows
    is_blank = roles == Role.BLANK
    if samples.zero_standards is not None:
        is_blank &= ~samples.zero_standards
    blanks = {
        name: own
        for name, rows in apart.items()
        if rows is not None and len(own := rows[is_blank[rows]])
    }
    if len(blanks) > 1:
        blanks = {name: rows for name, rows in blanks.items() if _BLANK_NAME.search(name)}
    if not blanks:
        return "", np.empty(0, np.intp)
    return listing(list(blanks)), np.sort(np.concatenate(list(blanks.values())))


def _less_blank(response: Response, shared: _Baseline) -> Response:
    anchor, whose = Anchor.among(response, response.is_read & response.is_blank), "The blanks' mean"
    if not len(anchor.rows):
        anchor, whose = shared.anchor_for(response), f"The mean of {shared.name}"
    response, (readings,) = shared.plates.levelled(response, [anchor], ["blanks"])
    if not len(readings):
        where = "at x = 0" if response.zero_standards is None else "is marked as a blank"
        fault = f"There is no blank to subtract: no reading of {response.label} {where}."
        return replace(response, fault=fault)
    blank, y = Blank.of(readings), response.y
    return replace(
        response,
        y=replace(
            y, label=f"{y.label} − blank", values=response.readings - blank.mean, blank=blank
        ),
        y_title=f"{response.y_title} − blank",
        notices=shared.plates.borrowing(response, anchor, "a blank"),
        rules=(
            *response.rules,
            f"{whose}, {blank.mean:.6g}, is subtracted from y.",
            "The covariance includes the blank's error.",
        ),
    )


def _as_percentage(response: Response, zero: _Baseline, hundred: _Baseline) -> Response:
    anchors = zero.anchor_for(response), hundred.anchor_for(response)
    response, (low, high) = zero.plates.levelled(response, anchors, [zero.name, hundred.name])
    for control, readings in ((zero, low), (hundred, high)):
        if not len(readings):
            return replace(response, fault=f"The control {control.name} has no reading.")
    start, end = Blank.of(low).mean, Blank.of(high).mean
    if abs(end - start) <= 1e-12 * abs(start):
        fault = f"{zero.name} and {hundred.name} read the same, so nothing lies between them."
        return replace(response, fault=fault)
    scale, y = 100 / (end - start), response.y
    blank = replace(Blank.of(low * scale), hundred=Blank.of(high * scale))
    rule = (
        f"The response is a percentage, from the mean of {zero.name} ({start:.6g}) to that of "
        f"{hundred.name} ({end:.6g}); a typed reading is converted too. The covariance includes "
        "the errors of both means."
    )
    values = response.readings * scale - blank.mean
    return replace(
        response,
        y=replace(y, label=f"{y.label} (%)", values=values, blank=blank),
        y_title=f"{y.label} (% from {zero.name} to {hundred.name})",
        scale=scale,
        notices=(
            *zero.plates.borrowing(response, anchors[0], zero.name),
            *zero.plates.borrowing(response, anchors[1], hundred.name),
        ),
        rules=(*response.rules, rule),
    )
