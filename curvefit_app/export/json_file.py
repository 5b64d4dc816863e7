"""An analysis as strict JSON, at full precision."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np

from curvefit_app.analysis.calibration import limits_of, standards_of, unknowns_of
from curvefit_app.analysis.description import conventions, describe
from curvefit_app.analysis.diagnosis import notices_of, or_reason, suspects_of
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.analysis.table_unknowns import unknowns_for
from curvefit_app.export.json_text import Records, pieces
from curvefit_app.fitting.result import Estimate, Fit
from curvefit_app.presentation.contents import one_line
from curvefit_app.presentation.fit_sheets import points_to_evaluate, rows_left_out
from curvefit_app.version import __version__

Json = dict[str, Any]

_LISTS = "coefficients", "derived", "suspect_rows", "predictions", "unknowns", "conventions"
_OTHERS = (
    "n", "dof", "degree", "lambda", "description", "covariance", "rss", "residual_sd",
    "r_squared", "r_squared_centred", "r_squared_is_centred", "adjusted_r_squared", "sigma_ml",
    "log_likelihood", "aicc", "bic", "chi_squared", "chi_squared_p", "effective_parameters",
    "equation", "formula", "standards", "limits",
)  # fmt: skip


def _document(outcome: Outcome) -> Json:
    """Rows count from 1, and a number that does not exist is None."""
    source = outcome.analysis.source
    name = one_line(source.name)  # a file's name need not be valid Unicode
    return {
        "program": "Curvefit",
        "version": __version__,
        "source": {
            "name": name,
            "sha256": source.sha256 or None,
            "edited": outcome.analysis.dataset.edited,
        },
        "fits": [_entry(outcome, result) for result in outcome.results],
    }


def to_json(outcome: Outcome) -> Iterator[bytes]:
    yield from pieces(_document(outcome))
    yield b"\n"


def _number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _numbers(values: np.typing.ArrayLike) -> list[Any]:
    array = np.asarray(values, float)
    found: list[Any] = np.where(np.isfinite(array), array, np.array(None)).tolist()
    return found


def _pair(low: float, high: float) -> list[float | None] | None:
    """None if there is no interval; an end is None if the interval has none on that side."""
    return None if math.isnan(low) and math.isnan(high) else [_number(low), _number(high)]


def skipped_rows(result: Result) -> Records:
    rows, reasons = rows_left_out(result).columns
    return Records(row=rows, reason=reasons)


def _entry(outcome: Outcome, result: Result) -> Json:
    response, settings = result.response, outcome.analysis.settings
    spec = settings.fit
    origins = {axis.name: axis.origin for axis in outcome.x if axis.origin}
    entry: Json = {
        "x": [axis.name for axis in outcome.x],
        "y": response.y_name,
        "group": response.group,
        "error": str(result.error) if result.error else None,
        "model": spec.model.kind,
        "weights": spec.weighting.kind,
        "penalty": spec.penalty.kind,
        "robust": spec.robust,
        "level": spec.level,
        "time_origin": next(iter(origins.values()), None),
        "time_unit": settings.columns.time_unit if origins else None,
        "blank": response.blank_offset if settings.response.subtract_blank else None,
    }
    entry |= dict.fromkeys(_OTHERS) | {key: [] for key in _LISTS}
    entry["skipped_rows"] = skipped_rows(result)
    entry["notices"] = [asdict(notice) for notice in notices_of(outcome, result)]
    if fit := result.fit:
        entry |= _fit(fit) | {
            "suspect_rows": (suspects_of(result) + 1).tolist(),
            "predictions": _predictions(outcome, fit),
            "unknowns": _unknowns(outcome, result),
            "standards": _standards(outcome, result),
            "limits": _limits(outcome, result),
            "conventions": conventions(outcome, result, fit),
        }
    return entry


def _estimate(e: Estimate) -> Json:
    numbers = {"value": _number(e.value), "se": _number(e.se), "ci": _pair(e.low, e.high)}
    return {"name": e.name, "term": e.term, **numbers, "t": _number(e.t), "p": _number(e.p)}


def _fit(fit: Fit) -> Json:
    solution = fit.solution
    return {
        "n": fit.n,
        "dof": int(fit.dof) if fit.dof == int(fit.dof) else float(fit.dof),
        "degree": solution.degree,
        "lambda": float(solution.penalised.strength) if solution.penalised else None,
        "description": describe(fit),
        "coefficients": [_estimate(e) for e in fit.coefficients],
        "derived": [_estimate(e) for e in fit.derived],
        "covariance": _numbers(fit.covariance) if fit.has_errors else None,
        "rss": _number(solution.rss),
        "residual_sd": _number(fit.residual_sd),
        **{name: _number(value) for name, value in asdict(fit.statistics).items()},
        "r_squared_is_centred": not solution.through_origin,
        "effective_parameters": float(solution.parameter_count),
        "equation": fit.equation,
        "formula": fit.formula() or None,
    }


def _predictions(outcome: Outcome, fit: Fit) -> Records | list[Json]:
    if not (points := points_to_evaluate(outcome)):
        return []
    at = fit.predict(tuple(np.array(points, float).T))
    return Records(
        x=_numbers(points),
        y=_numbers(at.y),
        confidence=list(map(_pair, at.y - at.confidence, at.y + at.confidence)),
        prediction=list(map(_pair, at.y - at.prediction, at.y + at.prediction)),
        extrapolated=at.extrapolated.tolist(),
    )


def _unknowns(outcome: Outcome, result: Result) -> Records | list[Json] | None:
    if not unknowns_for(outcome, result):
        return []
    if isinstance(found := or_reason(lambda: unknowns_of(outcome, result)), str):
        return None
    own = found.samples
    return Records(
        name=[u.name for u in own],
        readings=[_numbers(u.readings) for u in own],
        dilution=[u.dilution for u in own],
        weight=[u.weight for u in own],
        x=_numbers(found.x),
        se=_numbers(found.se),
        interval=list(map(_pair, found.low, found.high)),
        status=found.status,
        solutions=list(map(list, found.solutions)),
        note=[note or None for note in found.notes],
    )


def _standards(outcome: Outcome, result: Result) -> Json | None:
    if (acceptance := outcome.analysis.settings.readings.standards) is None:
        return None
    if isinstance(found := or_reason(lambda: standards_of(outcome, result, acceptance)), str):
        return None
    levels = found.levels
    return {
        "passed": found.curve_passed,
        "verdict": found.verdict,
        "acceptance": msgspec.structs.asdict(acceptance),
        "rows": Records(
            row=(found.rows + 1),
            nominal=found.nominal,
            back_calculated=found.back_calculated,
            error_percent=found.error_percent,
            limit_percent=found.limit,
            excluded=found.excluded,
            passed=found.passed,
        ),
        "levels": Records(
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
        "decision": _number(found.decision),
        "detection": _number(found.detection),
        "quantification": _number(found.quantification),
        "rule": found.rule,
    }
