"""Which of several fits to recommend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from curvefit_app.fitting.catalogue import BASES
from curvefit_app.fitting.spec import FitSpec

CLEAR_LEAD = 6.0  # in AICc: odds of twenty to one
_FEW_ROWS = 12
_PLAINEST_WEIGHTS = "sigma", "column", "none", "1/x", "1/x^2", "1/y", "1/y^2", "replicates"


@dataclass(frozen=True)
class ComparedFit:
    """One fit's figures, NaN or None where they do not exist, or the reason why it failed."""

    name: str
    spec: FitSpec
    is_current: bool = False
    error: str | None = None
    n: int = 0
    parameters: float = math.nan
    aicc: float = math.nan
    delta_aicc: float = math.nan
    cv_error: float = math.nan  # in the units of y
    total_error: float = math.nan  # Σ|error %| of the standards; infinite if one cannot be read
    worst_error: float = math.nan
    standards_passed: int | None = None
    standards_count: int | None = None  # without those excluded
    passes: bool | None = None  # the verdict on the curve
    note: str = ""  # a doubt that keeps it from being recommended
    log_gcv: tuple[float, float] = math.inf, math.inf  # with the blanks, and without
    rows_key: int = 0  # the same for fits of the same rows

    def aicc_above(self, other: "ComparedFit") -> float:
        return self.aicc - other.aicc if self.rows_key == other.rows_key else math.nan

    def is_beaten_by(self, other: "ComparedFit") -> bool:
        # An outlier shrinks every difference in AICc, so a smaller lead is enough for a fit that
        # also halves the standards' total error.
        truer = other.n >= _FEW_ROWS and other.total_error < self.total_error / 2 < math.inf
        needed = CLEAR_LEAD / 3 if truer else CLEAR_LEAD
        if not math.isnan(lead := self.aicc_above(other)):
            return lead > needed
        which = int(self.rows_key != other.rows_key)
        lead = (self.log_gcv[which] - other.log_gcv[which]) * min(self.n, other.n)
        # A fit with few points to spare may follow them closely by chance.
        return lead > needed + CLEAR_LEAD * 3 / max(other.n - other.parameters, 1)


@dataclass(frozen=True)
class Comparison:
    candidates: tuple[ComparedFit, ...]
    recommended: int | None  # a place among the candidates
    reason: str


def _simplicity(candidate: ComparedFit, most_rows: int) -> tuple[object, ...]:
    weights = _PLAINEST_WEIGHTS.index(candidate.spec.weighting.kind)
    # A zero dose anchors a curve's asymptote, so weights that leave it out are no simpler.
    loses_anchor = candidate.spec.model.kind not in BASES and candidate.n < most_rows
    if loses_anchor:
        weights += len(_PLAINEST_WEIGHTS)
    return candidate.parameters, weights, _merit(candidate)


def _merit(candidate: ComparedFit) -> tuple[int, float, bool]:
    """A sort key, best first. It is rounded so that equivalent models tie; the one in use wins."""
    if candidate.log_gcv[0] == -math.inf:
        return -1, candidate.parameters, not candidate.is_current
    if math.isnan(candidate.delta_aicc):
        return 1, round(candidate.log_gcv[0], 6), not candidate.is_current
    return 0, round(candidate.delta_aicc, 4), not candidate.is_current


def _closest(candidates: Sequence[ComparedFit]) -> ComparedFit:
    return min(candidates, key=lambda candidate: candidate.log_gcv[1])


def ranked(candidates: Sequence[ComparedFit], by_merit: bool) -> Comparison:
    """Failures go last. The others keep their order, or go by AICc."""
    fitted = [c for c in candidates if not c.error]
    if valid := [c for c in fitted if not math.isnan(c.aicc)]:
        rows = _closest(valid).rows_key
        best = min((c for c in valid if c.rows_key == rows), key=lambda c: c.aicc)
        fitted = [replace(c, delta_aicc=round(c.aicc_above(best), 9)) for c in fitted]
    if by_merit:
        fitted.sort(key=_merit)
    failed = [c for c in candidates if c.error]
    failed.sort(key=lambda c: "too many parameters" in (c.error or ""))
    chosen, reason = _recommend([c for c in fitted if not c.note], by_merit)
    place = next((i for i, c in enumerate(fitted) if c is chosen), None)
    return Comparison((*fitted, *failed), place, reason)


def _unbeaten(among: Sequence[ComparedFit], rivals: Sequence[ComparedFit]) -> list[ComparedFit]:
    return [c for c in among if not any(c.is_beaten_by(rival) for rival in rivals)]


def _recommend(sound: Sequence[ComparedFit], by_merit: bool) -> tuple[ComparedFit | None, str]:
    """The fit to use, and why.

    `by_merit` is for named curves, whose data may not be a calibration: standards only break ties.
    """
    if not sound:
        return None, "None of these fits can be recommended; the notes say why."
    passing = [c for c in sound if c.passes]
    if pool := _unbeaten(passing, sound):
        why = "is the simplest fit that passes the standards and that no other clearly beats"
    elif passing and not by_merit:
        pool = _unbeaten(passing, passing) or [_closest(passing)]
        why = (
            "is the simplest of the best fits that pass the standards; another follows the "
            "points more closely, but fails them"
        )
    else:
        pool = _unbeaten(sound, sound) or [_closest(sound)]
        why = "is the simplest fit that no other clearly beats"
        if not by_merit and sound[0].passes is not None:
            why += "; none passes the standards"
    most_rows = max(c.n for c in pool)
    chosen = min(pool, key=lambda c: _simplicity(c, most_rows))
    return chosen, f"“{chosen.name}” {why}."
