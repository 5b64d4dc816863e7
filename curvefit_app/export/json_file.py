"""Results as strict JSON, with every digit. Rows count from 1; NaN and infinity become null."""

import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from types import GeneratorType
from typing import Any

import msgspec
import numpy as np

from curvefit_app.analysis.description import conventions, describe
from curvefit_app.analysis.diagnosis.notices import notices_of
from curvefit_app.analysis.diagnosis.residuals import suspects_of
from curvefit_app.analysis.left_out import with_reasons
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.readings.acceptance import judged
from curvefit_app.analysis.readings.calibration import limits_of, unknowns_of
from curvefit_app.analysis.readings.found import Found, found_of
from curvefit_app.analysis.readings.lookup_tables import has_lookup, lookup_of
from curvefit_app.analysis.readings.quality_controls import quality_controls_of, verdict_of
from curvefit_app.analysis.readings.table_unknowns import unknowns_for
from curvefit_app.arrays import blocks
from curvefit_app.errors import or_reason
from curvefit_app.fitting.estimates import Estimate, profile_together
from curvefit_app.fitting.nonlinear.peaks.fitted import FittedPeaks
from curvefit_app.fitting.read_off.kinds import OWN
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.sharing.estimation import potency_of
from curvefit_app.presentation import wording
from curvefit_app.presentation.comparison import comparison_in, comparison_sentence
from curvefit_app.presentation.sheets import fit_sheets
from curvefit_app.progress import checkpoint
from curvefit_app.version import __version__

Json = dict[str, Any]
Records = list[Iterator[Json]]

# Every entry has every key, even if its curve was not fitted.
_LIST_KEYS = "coefficients derived suspect_rows peaks predictions found unknowns conventions"
_OTHER_KEYS = """
    n dof degree lambda description covariance rss residual_sd r_squared r_squared_centred
    r_squared_is_centred adjusted_r_squared sigma_ml log_likelihood aicc bic chi_squared
    chi_squared_p effective_parameters equation formula standards limits potency lookup
"""
_MOST_BYTES_INDENTED = 10**7  # nobody reads more by eye, and indenting it would double the memory
_ROWS_AT_ONCE = 10_000


def results_json(outcome: Outcome) -> bytes:
    """What `curvefit fit --json` prints."""
    dataset = outcome.analysis.dataset
    sources = [
        {
            "name": wording.one_line(source.name),  # a file's name need not be valid Unicode
            "sha256": source.sha256 or None,
            "edited": dataset.edited,
            "reading": wording.one_line(source.summary) or None,
        }
        for source in dataset.sources or (outcome.analysis.source,)
    ]
    profile_together(fit for _, fit in outcome.fitted)
    text = _encode(
        {
            "program": "Curvefit",
            "version": __version__,
            "source": sources[0],
            **({"sources": sources} if len(sources) > 1 else {}),
            **({"data": wording.one_line(link.about)} if (link := outcome.analysis.link) else {}),
            **({"left_out_earlier": [*map(wording.one_line, link.left_out)]} if link else {}),
            **(
                {"comparison": _comparison(outcome)}
                if outcome.analysis.settings.fit.is_joint
                else {}
            ),
            "fits": [_entry(outcome, result) for result in outcome.results],
        }
    )
    if len(text) <= _MOST_BYTES_INDENTED:
        text = msgspec.json.format(text, indent=2)
    return text + b"\n"


def _comparison(outcome: Outcome) -> Json | None:
    test = comparison_in(outcome)
    return asdict(test) | {"finding": comparison_sentence(outcome)} if test else None


def values_json(outcome: Outcome) -> bytes:
    """The fitted values and the sampled curve, one list a column."""
    fits = [_values_entry(outcome, result, fit) for result, fit in outcome.require_fits()]
    return _encode({"failures": wording.failures(outcome), "fits": fits})


def _encode(document: Json) -> bytes:
    def expand(value: Any) -> Any:
        """Rows and arrays become Python objects only as they are written, to save memory."""
        if isinstance(value, GeneratorType):
            return next(value)
        checkpoint()
        return value.tolist()

    return msgspec.json.encode(document, enc_hook=expand)


def _records(**columns: Any) -> Records:
    """A list of objects, from one column a key.

    Every item is the same generator, from which `_encode` takes the next row. So a million rows
    are never in memory together, and the window can run between them.
    """
    count = len(next(iter(columns.values())))

    def rows() -> Iterator[Json]:
        for block in blocks(count, _ROWS_AT_ONCE):
            checkpoint()
            parts = (column[block] for column in columns.values())
            lists = (part.tolist() if isinstance(part, np.ndarray) else part for part in parts)
            for row in zip(*lists, strict=True):
                yield dict(zip(columns, row, strict=True))

    return [rows()] * count


def _interval(low: float, high: float) -> tuple[float, float] | None:
    """None if there is no interval; an open end is infinite, and so is written as null."""
    return None if math.isnan(low) and math.isnan(high) else (float(low), float(high))


def _skipped_rows(outcome: Outcome, result: Result) -> Records:
    rows, reasons = fit_sheets.rows_left_out(with_reasons(outcome, result)).columns
    return _records(row=rows, reason=reasons)


def _curve_names(outcome: Outcome, result: Result) -> Json:
    curve = result.curve
    return {"x": [axis.name for axis in outcome.x], "y": curve.y_name, "group": curve.group}


def _values_entry(outcome: Outcome, result: Result, fit: Fit) -> Json:
    alone = replace(outcome, results=(result,))
    x = ["x"] if len(outcome.x) == 1 else [f"x{i + 1}" for i in range(len(outcome.x))]
    point_keys = "row", *x, "y", "fitted", "residual", "weight"
    curve_keys = *x, "y", "confidence_low", "confidence_high", "prediction_low", "prediction_high"
    return _curve_names(outcome, result) | {
        "description": describe(fit),
        "level": fit.spec.level,
        "conventions": conventions(outcome, result, fit),
        "skipped_rows": _skipped_rows(outcome, result),
        "points": dict(zip(point_keys, fit_sheets.fitted_values(alone).columns, strict=False)),
        "curve": dict(zip(curve_keys, fit_sheets.sampled_curve(alone).columns, strict=False)),
    }


def _entry(outcome: Outcome, result: Result) -> Json:
    checkpoint()
    curve, settings = result.curve, outcome.analysis.settings
    spec = settings.fit
    origins = {axis.name: axis.origin for axis in outcome.x if axis.origin}
    entry = _curve_names(outcome, result) | {
        "error": str(result.error) if result.error else None,
        "model": spec.model.kind,
        "weights": spec.weighting.kind,
        "penalty": spec.penalty.kind,
        "robust": spec.robust,
        "level": spec.level,
        "time_origin": next(iter(origins.values()), None),
        "time_unit": settings.columns.time_unit if origins else None,
        "response": curve.y_title,
        "blank": blank.mean if (blank := curve.output.blank) and not blank.hundred else None,
    }
    entry |= dict.fromkeys(_OTHER_KEYS.split()) | {key: [] for key in _LIST_KEYS.split()}
    verdict = verdict_of(outcome, result)
    entry["run_passed"] = verdict and verdict.passed
    entry["run_reason"] = verdict and f"{verdict.reason}."
    entry["qc"] = _quality_controls(outcome, result) if result.fit else None
    entry["skipped_rows"] = _skipped_rows(outcome, result)
    entry["notices"] = [asdict(notice) for notice in notices_of(outcome, result)]
    if fit := result.fit:
        found = [_found(each) for each in found_of(outcome, result)]
        entry |= _fit(fit) | {
            "derived": [*map(_estimate, fit.derived), *(f for f in found if f["kind"] == OWN)],
            "suspect_rows": (suspects_of(result) + 1).tolist(),
            "predictions": _predictions(outcome, result, fit),
            "lookup": _lookup(outcome, result),
            "found": found,
            "peaks": _peaks(fit),
            "unknowns": _unknowns(outcome, result),
            "standards": _standards(outcome, result),
            "limits": _limits(outcome, result),
            "conventions": conventions(outcome, result, fit),
        }
    return entry


def _estimate(e: Estimate) -> Json:
    numbers = {"value": e.value, "se": e.se, "ci": _interval(e.low, e.high)}
    verdict = {"determined": e.determined, "reported": e.reported}
    return {"name": e.name, "term": e.term, **numbers, "t": e.t, "p": e.p, **verdict}


def _fit(fit: Fit) -> Json:
    solution = fit.solution
    return {
        "n": fit.n,
        "dof": int(fit.dof) if fit.dof == int(fit.dof) else float(fit.dof),
        "degree": solution.degree,
        "lambda": float(solution.penalised.strength) if solution.penalised else None,
        "description": describe(fit),
        "coefficients": [_estimate(e) for e in fit.coefficients],
        "potency": _estimate(potency) if (potency := potency_of(fit)) else None,
        "covariance": fit.covariance if fit.has_errors else None,
        "rss": solution.rss,
        "residual_sd": fit.residual_sd,
        **asdict(fit.statistics),
        "r_squared_is_centred": not solution.through_origin,
        "effective_parameters": float(solution.parameter_count),
        "equation": fit.equation,
        "formula": fit.formula() or None,
    }


def _peaks(fit: Fit) -> list[Json]:
    rows = FittedPeaks(fit).estimates if fit.solution.peaks else []
    return [{name: _estimate(each) for name, each in row.items()} for row in rows]


def _found(found: Found) -> Json:
    find, point = found.find, found.measurement.point
    return _estimate(found.estimate) | {
        "name": f"{find.kind}-percent" if found.measurement.is_percent else find.name or find.kind,
        "kind": find.kind,
        "label": found.estimate.name,
        "at": find.at,
        "point": point and [float(each) for each in point],
        "unit": found.unit or None,
        "note": found.note or None,
    }


def _lookup(outcome: Outcome, result: Result) -> Json | None:
    if (steps := outcome.analysis.settings.readings.lookup) is None:
        return None
    if isinstance(table := lookup_of(outcome, result), str):
        return {"along": steps.along, "error": table}
    worst = {"x": table.worst_in_x if steps.along == "y" else None, "y": table.worst_in_y}
    rows = {"x": table.x, "y": table.y, "worst_interpolation_error": worst}
    return {"along": steps.along, "error": None, **rows}


def _predictions(outcome: Outcome, result: Result, fit: Fit) -> Records:
    """At the typed points, then at the rows of the lookup table."""
    points = outcome.analysis.points_to_evaluate
    if has_lookup(outcome) and not isinstance(table := lookup_of(outcome, result), str):
        points += [(x,) for x in table.x[np.isfinite(table.x)]]
    if not points:
        return []
    at = fit.predict(tuple(np.array(points, float).T))
    return _records(
        x=np.array(points, float),
        y=at.y,
        confidence=list(map(_interval, at.middle - at.confidence, at.middle + at.confidence)),
        prediction=list(map(_interval, at.middle - at.prediction, at.middle + at.prediction)),
        extrapolated=at.extrapolated.tolist(),
    )


def _unknowns(outcome: Outcome, result: Result) -> Records | None:
    if not unknowns_for(outcome, result):
        return []
    if isinstance(found := or_reason(lambda: unknowns_of(outcome, result)), str):
        return None
    own = found.samples
    return _records(
        name=[u.name for u in own],
        readings=[u.readings for u in own],
        marks=[u.marks for u in own],
        dilution=[u.dilution for u in own],
        weight=[u.weight for u in own],
        x=found.x,
        se=found.se,
        interval=list(map(_interval, found.low, found.high)),
        each=found.each,
        cv_percent=found.cv_percent,
        status=found.status,
        solutions=list(map(list, found.solutions)),
        note=[note or None for note in found.notes],
    )


def _quality_controls(outcome: Outcome, result: Result) -> Json | None:
    qcs = or_reason(lambda: quality_controls_of(outcome, result))
    if qcs is None or isinstance(qcs, str):
        return None
    rows = _records(
        name=qcs.names,
        row=qcs.rows + 1,
        nominal=qcs.nominal,
        found=qcs.found,
        error_percent=qcs.error_percent,
        excluded=qcs.excluded,
        passed=qcs.passed,
    )
    return {"passed": qcs.accepted, "limit_percent": qcs.limit, "rows": rows}


def _standards(outcome: Outcome, result: Result) -> Json | None:
    if (acceptance := outcome.acceptance) is None:
        return None
    if isinstance(found := or_reason(lambda: judged(result, acceptance)), str):
        return None
    levels = found.levels
    return {
        "passed": found.curve_passed,
        "verdict": found.verdict,
        "range": found.range,
        "acceptance": msgspec.structs.asdict(acceptance)
        | {"qc": acceptance.qc or acceptance.middle},
        "rows": _records(
            row=(found.rows + 1),
            nominal=found.nominal,
            back_calculated=found.back_calculated,
            error_percent=found.error_percent,
            limit_percent=found.limit,
            excluded=found.excluded,
            rejected=found.rejected,
            passed=found.passed,
        ),
        "levels": _records(
            nominal=levels.nominal,
            n=levels.count,
            mean=levels.mean,
            error_percent=levels.error_percent,
            cv_percent=levels.cv_percent,
            passed=levels.passed,
        ),
    }


def _limits(outcome: Outcome, result: Result) -> Json | None:
    if (method := outcome.analysis.settings.readings.limits) is None:
        return None
    if isinstance(found := or_reason(lambda: limits_of(outcome, result, method)), str):
        return None
    return {
        "method": found.method,
        "name": found.label,
        "decision": found.decision,
        "detection": found.detection,
        "quantification": found.quantification,
        "rule": found.rule,
    }
