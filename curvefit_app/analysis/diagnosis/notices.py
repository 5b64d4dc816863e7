"""The cautions that go with a result, in the window and in every export."""

import re
from collections import Counter
from contextlib import suppress

import numpy as np

from curvefit_app.analysis.chain.trend import flag_notices, trend_notices
from curvefit_app.analysis.diagnosis.advice import describe_suspects, misstated_sds
from curvefit_app.analysis.diagnosis.first_guess import cautions_about
from curvefit_app.analysis.diagnosis.residuals import suspects_of
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings import calibration, statuses
from curvefit_app.analysis.readings.acceptance import judged
from curvefit_app.analysis.readings.cautions import run_cautions
from curvefit_app.analysis.readings.found import found_of
from curvefit_app.analysis.readings.quality_controls import quality_controls_of
from curvefit_app.analysis.readings.table_unknowns import unknowns_for
from curvefit_app.errors import CurvefitError, Notice, listing, name_rows, or_reason
from curvefit_app.fitting.answers import lab_names
from curvefit_app.fitting.read_off.reading import notice_about
from curvefit_app.fitting.result import Fit
from curvefit_app.project.several_files.grouping import holds_file


def _in_lab_words(notice: Notice, fit: Fit) -> Notice:
    """The EC50 of a falling curve is called its IC50, as in the results."""
    if "EC" not in notice.text:
        return notice
    labels = {each.name: each.label for each in lab_names(fit)}
    text = re.sub(r"\bEC\d\d\b", lambda found: labels.get(found[0], found[0]), notice.text)
    return Notice(notice.code, text)


def notices_of(outcome: Outcome, result: Result) -> list[Notice]:
    """Every caution about a result, including each requested result that cannot be given."""
    found = [
        Notice("undefined-weight", f"Left out {name_rows(skipped.rows)}: {skipped.reason}.")
        for skipped in result.curve.output.skipped
        if skipped.reason.endswith("weight is undefined")
        or skipped.reason.startswith("its σ is zero")
    ]
    found += (*outcome.samples.notices, *result.curve.response.notices)
    found += trend_notices(outcome, result)
    found += flag_notices(outcome, result)
    if (fit := result.fit) is None:
        return found
    found = [*(_in_lab_words(notice, fit) for notice in fit.notices), *found]
    for name, marked in outcome.samples.marked_unused.items():
        fitted = result.curve.fitted.rows
        if len(rows := np.unique(fitted[marked[fitted]])):
            text = f"The file's column “{name}” leaves out {name_rows(rows)}, but this fit does not"
            found.append(Notice("marked-unused", f"{text}: exclude to do the same."))
    if len(rows := suspects_of(result)):
        found.append(Notice("suspects", describe_suspects(rows) + "."))
    if misstated := misstated_sds(fit):
        found.append(Notice(misstated.code, misstated.text))
    points = outcome.analysis.points_to_evaluate
    low, high = np.array(fit.domain.ranges).T
    if points and (outside := int(((points < low) | (points > high)).any(axis=1).sum())):
        text = f"The curve is extrapolated at {outside:,} of the points asked for."
        found.append(Notice("extrapolated", text))
    for each in found_of(outcome, result):
        if doubt := each.measurement.note:
            found.append(notice_about(each.estimate, doubt))
    return found + _file_notices(outcome, result) + _calibration_notices(outcome, result)


def _file_notices(outcome: Outcome, result: Result) -> list[Notice]:
    sources, found = outcome.analysis.dataset.sources, []
    for source in sources:
        if not (source.unused or source.cautions):
            continue
        if sources[1:] and not holds_file(outcome.analysis, result.curve.group, source):
            continue
        found += [Notice(each.code, each.text) for each in cautions_about(outcome.analysis, source)]
        if source.unused:
            name = source.name if sources[1:] else "this file"
            text = f"Not used from {name}: {listing(source.unused, 6)}."
            found.append(Notice("other-tables", text))
    return found


def _calibration_notices(outcome: Outcome, result: Result) -> list[Notice]:
    settings, found = outcome.analysis.settings, []
    if samples := unknowns_for(outcome, result):
        # It may be meant: an extract can be concentrated.
        if thin := [sample.dilution for sample in samples if 0 < sample.dilution < 1]:
            text = f"A dilution of {thin[0]:g} lowers the result: if that sample was diluted"
            found.append(Notice("dilution-below-one", f"{text}, type {1 / thin[0]:.4g}."))
        unknowns = or_reason(lambda: calibration.unknowns_of(outcome, result))
        if isinstance(unknowns, str):
            found.append(Notice("no-unknowns", unknowns))
        else:
            if unknowns.note:
                code = "flat-curve" if unknowns.note == calibration.FLAT else "no-intervals"
                found.append(Notice(code, unknowns.note))
            ends = statuses.BELOW_RANGE, statuses.ABOVE_RANGE
            if outside := sum(map(unknowns.status.count, ends)):
                who = "1 unknown is" if outside == 1 else f"{outside:,} unknowns are"
                found.append(Notice("unknowns-outside", f"{who} outside the standards' range."))
            doubts = Counter(s for s in unknowns.status if s not in (statuses.OK, *ends))
            if doubts and not unknowns.note:
                counts = listing([f"{status} ({count:,})" for status, count in doubts.items()])
                found.append(Notice("unknowns-doubtful", f"Not every unknown is ok: {counts}."))
    if acceptance := outcome.acceptance:
        standards = or_reason(lambda: judged(result, acceptance))
        if isinstance(standards, str):
            found.append(Notice("no-standards", standards))
        elif not standards.curve_passed:
            found.append(Notice("standards-fail", standards.verdict))
        elif len(rows := np.unique(standards.rows[standards.rejected])):
            text = f"The curve was refitted without the standards rejected in {name_rows(rows)}."
            found.append(Notice("standards-rejected", text))
        qcs = or_reason(lambda: quality_controls_of(outcome, result))
        if qcs and not isinstance(qcs, str) and not qcs.accepted:
            found.append(Notice("qcs-fail", f"The QCs fail: {qcs.summary}."))
    if (samples or acceptance) and len(outcome.x) == 1:
        with suppress(CurvefitError):  # its reason is among the notices already
            found += run_cautions(outcome, result)
    if method := settings.readings.limits:
        limits = or_reason(lambda: calibration.limits_of(outcome, result, method))
        if isinstance(limits, str):
            found.append(Notice("no-limits", limits))
    return found
