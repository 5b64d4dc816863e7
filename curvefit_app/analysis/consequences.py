"""What must follow from a change, so that no setting or unknown quietly takes another meaning."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.responses import responses_of
from curvefit_app.analysis.unknowns import offered_unknowns
from curvefit_app.errors import CurvefitError
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import SECONDS, column_named
from curvefit_app.project.settings import TimeUnit, Unknown


def is_time(analysis: Analysis, name: str) -> bool:
    return any(c.name == name and c.kind not in ("number", "text") for c in analysis.table.columns)


def with_time_unit(analysis: Analysis, unit: TimeUnit) -> Analysis:
    """The range and the points asked for stay at the same moments."""
    settings = analysis.settings
    if unit == settings.time_unit:
        return analysis

    def moved(value: float, name: str) -> float:
        return (
            value * SECONDS[settings.time_unit] / SECONDS[unit]
            if is_time(analysis, name)
            else value
        )

    x_range = tuple(end and moved(end, name) for name in settings.x[:1] for end in settings.x_range)
    at = tuple(tuple(map(moved, point, settings.x)) for point in settings.at)
    analysis = analysis.with_settings(time_unit=unit, x_range=x_range or (None, None), at=at)
    return analysis.with_view(x_limits=None, y_limits=None)


def unknowns_in_rows(analysis: Analysis) -> tuple[Unknown, ...]:
    """The rows that have a y and no x, without fitting."""
    x = column_named(analysis.table, analysis.settings.x[0]) if analysis.settings.x else None
    if x is None or np.isfinite(x.values).all():
        return ()
    responses = responses_of(analysis)
    results = tuple(Result(response, None) for response in responses.each)
    return offered_unknowns(Outcome(analysis, responses.x, results))


def with_unknowns_in_rows(analysis: Analysis) -> Analysis:
    """In place of those that came from the rows before, whose typed dilutions and weights stay."""
    old = [u for u in analysis.unknowns if u.from_rows]
    by_curve, by_name = {(u.name, u.curve): u for u in old}, {u.name: u for u in old}
    # A name such as "Row 28" moves when rows come and go.
    by_readings = {u.readings: u for u in old if u.name.startswith("Row ")}
    found = []
    for new in unknowns_in_rows(analysis):
        was = by_curve.get((new.name, new.curve)) or by_name.get(new.name, new)
        if new.name.startswith("Row ") and was.readings != new.readings:
            was = by_readings.get(new.readings, was)
        dilution = was.dilution if new.dilution == 1 else new.dilution
        found.append(structs.replace(new, dilution=dilution, weight=was.weight))
    return replace(analysis, unknowns=(*found, *(u for u in analysis.unknowns if not u.from_rows)))


def followed(before: Analysis, after: Analysis) -> Analysis:
    """Unknowns from the table follow it, and typed ones stay with the y that they measure."""
    if not after.unknowns:
        return after
    was, now = before.settings.y, after.settings.y
    if was != now and after.table is before.table:
        gone = was[0] if len(was) == 1 and was[0] not in now else None

        def owner(unknown: Unknown) -> str | None:
            return None if (unknown.curve,) == now else unknown.curve or gone

        unknowns = tuple(
            u if u.from_rows else structs.replace(u, curve=owner(u)) for u in after.unknowns
        )
        after = replace(after, unknowns=unknowns)
    if any(u.from_rows for u in after.unknowns) and _sources(before) != _sources(after):
        try:
            return with_unknowns_in_rows(after)
        except CurvefitError:  # nothing can be fitted either, and the next change tries again
            return after
    return after


def _sources(analysis: Analysis) -> tuple[object, ...]:
    settings = analysis.settings
    columns = settings.x, settings.y, settings.group, settings.replicate_columns
    return analysis.table, analysis.excluded, columns, settings.fit.weighting.column
