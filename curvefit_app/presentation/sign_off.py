"""What someone who signs a report needs, beyond the tables that every export has."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from curvefit_app.analysis.curves import EXCLUDED, REJECTED
from curvefit_app.analysis.left_out import without_samples
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings import calibration, statuses
from curvefit_app.analysis.readings.acceptance import judged
from curvefit_app.analysis.readings.table_unknowns import has_unknowns, unknowns_for
from curvefit_app.errors import listing, name_rows, or_reason
from curvefit_app.presentation import wording
from curvefit_app.presentation.rounding import RoundedNumber, supported
from curvefit_app.presentation.sheet import Cell, Sheet, brief
from curvefit_app.presentation.sheets import calibration_sheets
from curvefit_app.presentation.verdicts import verdict_lines
from curvefit_app.project.report_fields import Fields
from curvefit_app.project.settings import ACCEPTANCE_PRESETS
from curvefit_app.tables.plates.wells import well_column

_MOST_ROW_RANGES = 200
_MOST_DETAILED = 20  # exclusions that each get a line with their values
_MOST_STANDARDS = 100


class Statement(NamedTuple):
    tone: Literal["pass", "fail", "caution", "plain", "aside"]
    text: str


def heading_fields(outcome: Outcome, given: Fields) -> dict[str, str]:
    """What the user gave, and otherwise what the file offers."""
    fields = outcome.analysis.dataset.offered_fields | dict(given)
    return {name: text.strip() for name, text in fields.items() if text.strip()}


def statements(outcome: Outcome) -> list[Statement]:
    """The verdict on each run, and then how its samples came out."""
    lines = [Statement("pass" if v.passed else "fail", v.text) for v in verdict_lines(outcome)]
    if not has_unknowns(outcome):
        return lines
    counts: Counter[str] = Counter()
    for result, _ in outcome.fitted:
        found = or_reason(partial(calibration.unknowns_of, outcome, result))
        unread = ["not read"] * len(unknowns_for(outcome, result))
        counts.update(unread if isinstance(found, str) else found.status)
    total, good = counts.total(), counts.pop(statuses.OK, 0)
    if total:
        faults = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
        text = f"{good:,} of {total:,} {'result is' if total == 1 else 'results are'} ok"
        lines.append(
            Statement("caution", f"{text}; {faults}.") if faults else Statement("plain", f"{text}.")
        )
    if not outcome.acceptance:
        text = "No acceptance limits were chosen, so the run is neither passed nor failed."
        lines.append(Statement("aside", text))
    return lines


def fitted_ranges(outcome: Outcome) -> list[str]:
    def sentence(ranges: list[tuple[float, float]], count: int) -> str:
        spans = zip(outcome.x, ranges, strict=True)
        each = [f"{x.title} from {brief(low)} to {brief(high)}" for x, (low, high) in spans]
        return f"Fitted range: {listing(each, 8)}, with {count:,} points."

    texts = ((r, sentence(list(fit.domain.ranges), fit.n)) for r, fit in outcome.fitted)
    return wording.by_curve(outcome, texts)


def rounded_unknowns(outcome: Outcome) -> Sheet:
    """With the digits that the errors support, and the interval and replicates in a column each."""
    sheet, level = calibration_sheets.unknowns(outcome), wording.level_percent(outcome)
    # The result's heading is the user's own, so columns go by their places.
    at = sheet.header.index("Dilution") + 1
    has_replicates = len(sheet.header) > at + 6
    rows = []
    for row in sheet.rows():
        x, se, low, high = (float(cell or 0) for cell in row[at : at + 4])
        cv, *each = row[at + 5 : -1] if has_replicates else (np.nan,)

        def text(value: Cell, error: float = se) -> RoundedNumber:
            value = float(value or 0)
            if np.isfinite(error):
                return supported(value, error, fewest=4)
            return RoundedNumber(brief(value, 4))

        interval = f"{text(low)} to {text(high)}" if np.isfinite([low, high]).any() else ""
        cells = (
            text(x),
            RoundedNumber(interval),
            row[at + 4],
            RoundedNumber("" if cv != cv else f"{cv:.1f}"),
            ", ".join(filter(None, map(text, each))),
        )
        rows.append((*row[:at], *cells, row[-1]))
    added = outcome.x[0].title, f"{level} interval", "Status", "CV %", "Replicates", "Note"
    made = Sheet.of_rows(sheet.title, (*sheet.header[:at], *added), rows, sheet.note)
    return replace(made, flagged=sheet.flagged)


def levels_behind_unknowns(outcome: Outcome) -> Sheet | None:
    """With no limits chosen, the levels still decide which unknowns are ok, so they are shown."""
    if outcome.acceptance or len(outcome.fitted) > 1 or not has_unknowns(outcome):
        return None
    result, fit = outcome.fitted[0]
    if fit.n > _MOST_STANDARDS or not statuses.percentages_apply(outcome.x[0], result):
        return None
    found = or_reason(lambda: judged(result, ACCEPTANCE_PRESETS["ligand-binding"]))
    if isinstance(found, str):
        return None
    each = found.levels
    header = "Nominal", "Standards", "Within limit", "Back-calculated", "Error %", "CV %", "Limit %"
    figures = each.mean, each.error_percent, each.cv_percent, each.limit
    title = "Standards, by the limits that say which unknowns are ok"
    columns = each.nominal, each.count, each.passes, *figures
    return Sheet(title, header, columns, flagged=~each.passed)


def exclusion_lines(outcome: Outcome) -> list[str]:
    """A few excluded or rejected readings get a line each, with their values."""
    entries = [(r, entry) for r in outcome.results for entry in without_samples(outcome, r)]
    chosen = [(r, e) for r, e in entries if e.reason.startswith((EXCLUDED, REJECTED))]
    if sum(len(entry.rows) for _, entry in chosen) > _MOST_DETAILED:
        chosen = []
    lines = [
        (result, f"Row {row + 1} ({entry.reason}){_values(outcome, result, row)}.")
        for result, entry in chosen
        for row in entry.rows.tolist()
    ]
    detailed = {id(entry) for _, entry in chosen}
    for result, entry in entries:
        if id(entry) not in detailed:
            rows = name_rows(entry.rows, _MOST_ROW_RANGES).capitalize()
            lines.append((result, f"{rows} ({entry.reason})."))
    return wording.by_curve(outcome, lines) + wording.left_out_earlier(outcome)


def _values(outcome: Outcome, result: Result, row: int) -> str:
    """Such as ': well B7, conc 50, abs 1.2'."""
    parts = []
    if wells := well_column(outcome.analysis.table):
        parts.append(f"well {wells.written(row)}")
    elif (link := outcome.analysis.link) and row < len(link.curves):  # the row is an earlier curve
        key = link.curves[row]
        is_one_output = all(other.y == key.y for other in link.curves)
        parts += filter(None, (key.group, None if key.group and is_one_output else key.y))
    points = result.curve.left_out
    if len(places := np.flatnonzero(points.rows == row)):
        inputs = zip(outcome.x, points.x, strict=True)
        parts += [f"{axis.name} = {brief(x[places[0]])}" for axis, x in inputs]
        parts.append(f"reading {listing([brief(y) for y in points.y[places]])}")
    return f": {', '.join(parts)}" if parts else ""
