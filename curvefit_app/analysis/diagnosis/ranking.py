"""The rows of a comparison, and their order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from curvefit_app.fitting.spec import FitSpec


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
    note: str = ""  # a doubt about its parameters
    log_gcv: tuple[float, float] = math.inf, math.inf  # with the blanks, and without
    rows_key: int = 0  # the same for fits of the same rows

    def aicc_above(self, other: "ComparedFit") -> float:
        return self.aicc - other.aicc if self.rows_key == other.rows_key else math.nan


@dataclass(frozen=True)
class Comparison:
    candidates: tuple[ComparedFit, ...]
    recommended: int | None  # a place among the candidates
    reason: str


def _merit(candidate: ComparedFit) -> tuple[int, float, bool]:
    """A sort key, best first. It is rounded so that equivalent models tie; the one in use wins."""
    if candidate.log_gcv[0] == -math.inf:
        return -1, candidate.parameters, not candidate.is_current
    if math.isnan(candidate.delta_aicc):
        return 1, round(candidate.log_gcv[0], 6), not candidate.is_current
    return 0, round(candidate.delta_aicc, 4), not candidate.is_current


def _closest(candidates: Sequence[ComparedFit]) -> ComparedFit:
    return min(candidates, key=lambda candidate: candidate.log_gcv[1])


def ranked(candidates: Sequence[ComparedFit], by_merit: bool) -> tuple[ComparedFit, ...]:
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
    return *fitted, *failed
