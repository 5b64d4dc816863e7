"""Signs that a run or a sample has gone wrong, though no status or verdict shows it."""

import re
from collections.abc import Iterator

import numpy as np

from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.acceptance import sampled_curve_of
from curvefit_app.analysis.readings.calibration import unknowns_of
from curvefit_app.analysis.readings.statuses import OK, signal_falls, support_of
from curvefit_app.analysis.readings.table_unknowns import unknowns_for
from curvefit_app.analysis.response import Response
from curvefit_app.arrays import Array, Indices, Mask
from curvefit_app.errors import Notice, listing
from curvefit_app.project.columns import column_of
from curvefit_app.project.roles import READ_AS_UNKNOWNS, Role

_NO_TEMPLATE = re.compile(r"(ntc|no[ _-]template)(?![a-z])", re.IGNORECASE)
_INTERNAL_STANDARD_FACTOR = 2  # either way, from the standards' median
_MOST_NAMES = 6


def run_cautions(outcome: Outcome, result: Result) -> list[Notice]:
    """For a calibration with one x. It refuses if the curve cannot be read backwards."""
    checks = _contaminated, _internal_standards, _lost_replicates, _unread_samples
    return [notice for check in checks for notice in check(outcome, result)]


def _named(outcome: Outcome, rows: Indices) -> str:
    column = outcome.samples.name_column
    names = ((column and column.written(row).strip()) or f"row {row + 1}" for row in rows.tolist())
    return listing(list(dict.fromkeys(names)), _MOST_NAMES)


def _rows(result: Result, chosen: Mask) -> Indices:
    return result.curve.points(np.flatnonzero(chosen)).rows


def _contaminated(outcome: Outcome, result: Result) -> Iterator[Notice]:
    """Blanks and no-template controls that read past the lowest level that passes."""
    response, samples, curve = result.curve.response, outcome.samples, sampled_curve_of(result)
    if not samples.has_roles or curve.is_flat:
        return
    is_ntc = np.zeros(len(response.roles), bool)
    controls = response.roles == Role.CONTROL
    for column in filter(None, (samples.name_column, samples.type_column)):
        cells = map(column.written, _rows(result, controls).tolist())
        is_ntc[controls] |= np.array([bool(_NO_TEMPLATE.match(c.strip())) for c in cells], bool)
    if not (empty := (response.is_blank | is_ntc) & response.is_read).any():
        return
    support = support_of(outcome, result)
    if len(levels := support.levels[support.passed]) < 2:
        return
    low, high = curve.at(levels[[0, -1]])
    share = (_without_lone_ratios(outcome, response) - low) / (high - low)
    if signal_falls(result):  # a competitive assay's blank rightly reads past the top standard
        empty &= is_ntc | (share < 1)
    if len(rows := _rows(result, empty & (share > 0))):
        text = f"{_named(outcome, rows)} should hold nothing, but read above the standard"
        yield Notice("blank-high", f"{text} at {levels[0]:g}: check for contamination.")


def _without_lone_ratios(outcome: Outcome, response: Response) -> Array:
    """The responses. A blank with no internal standard added is put over the standards' median.

    Its own ratio is noise over noise, but its signal still shows contamination.
    """
    ratio = _relative_divisors(response)
    if ratio is None or not outcome.analysis.settings.response.divide_by:
        return response.y.values
    is_absent = ratio < 1 / _INTERNAL_STANDARD_FACTOR
    return np.where(is_absent, response.from_reading(response.readings * ratio), response.y.values)


def _relative_divisors(response: Response) -> Array | None:
    """Each internal standard over the standards' median."""
    is_standard = response.is_read & (response.roles == Role.STANDARD)
    if response.divisors is None or not is_standard.any():
        return None
    return response.divisors / float(np.median(response.divisors[is_standard]))


def _internal_standards(outcome: Outcome, result: Result) -> Iterator[Notice]:
    """A failed injection loses analyte and internal standard alike, so its ratio looks sound."""
    response = result.curve.response
    if (ratio := _relative_divisors(response)) is None:
        return
    is_far = np.maximum(ratio, 1 / ratio) > _INTERNAL_STANDARD_FACTOR
    counted = response.is_read & ~np.isin(response.roles, (Role.BLANK, Role.IGNORED))
    if len(rows := _rows(result, is_far & counted)):
        text = "The internal standard is under half or over twice the standards' median"
        yield Notice("internal-standard", f"{text} in {_named(outcome, rows)}.")


def _lost_replicates(outcome: Outcome, result: Result) -> Iterator[Notice]:
    """Where a replicate was off the scale, at either end, the mean of the others is biased."""
    if not any(u.marks and u.readings for u in unknowns_for(outcome, result)):
        return
    found = unknowns_of(outcome, result)
    names = [
        f"{u.name or 'an unknown'} ({len(u.readings)} of {len(u.readings) + len(u.marks)})"
        for u, status in zip(found.samples, found.status, strict=True)
        if u.marks and status == OK
    ]
    if names:
        text = f"Only some replicates have a reading in {listing(names, _MOST_NAMES)}"
        yield Notice("replicates-missing", f"{text}: if the rest were off the scale, x is biased.")


def _unread_samples(outcome: Outcome, result: Result) -> Iterator[Notice]:
    """Those with empty cells are not listed one by one, as a plate is often only partly used."""
    response, samples = result.curve.response, outcome.samples
    if not (samples.has_roles and (names := samples.name_column)):
        return
    is_sample = np.isin(response.roles, READ_AS_UNKNOWNS) & ~response.excluded
    rows = np.unique(_rows(result, is_sample & ~response.is_read))
    for y in response.y_columns if len(rows) else ():
        column = column_of(samples.table, y)
        rows = rows[np.array([not (column and column.written(r)) for r in rows.tolist()], bool)]
    rows = rows[np.array([bool(names.written(row).strip()) for row in rows.tolist()], bool)]
    if len(rows):
        count = (
            "1 reading of a sample is"
            if len(rows) == 1
            else f"{len(rows):,} readings of samples are"
        )
        yield Notice("samples-unread", f"{count} empty: {_named(outcome, rows)}.")
