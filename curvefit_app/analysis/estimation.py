"""The estimation stage: a fit for each curve, or the reason why it has none."""

from dataclasses import dataclass, field
from typing import Any

from msgspec import structs

from curvefit_app.analysis.curves import CurveData
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.engine import fit_outputs
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.spec import FitSpec
from curvefit_app.memo import Memo


@dataclass(frozen=True, eq=False)
class Result:
    """One curve: a fit, or the reason why there is none."""

    curve: CurveData
    fit: Fit | None
    error: CurvefitError | None = None
    rejection_failed: bool = False  # it would fail without the standards that miss their limits
    derived: Memo[Any] = field(default_factory=lambda: Memo(16))
    """Work on the fit, such as diagnostics, kept for whoever asks next."""


def estimated(curves: list[CurveData], spec: FitSpec, draft: bool) -> dict[CurveData, Result]:
    results = {curve: Result(curve, None, curve.error) for curve in curves if curve.error}
    if usable := [curve for curve in curves if not curve.error]:
        # The rows' own weighting calls its column by name, as the fit's description must.
        spec = structs.replace(spec, weighting=usable[0].output.data.weighting)
        fits = fit_outputs([curve.output for curve in usable], spec, draft=draft)
        results |= {curve: _result(curve, fit) for curve, fit in zip(usable, fits, strict=True)}
    return results


def _result(curve: CurveData, fit: Fit | CurvefitError) -> Result:
    if isinstance(fit, CurvefitError):
        return Result(curve, None, fit)
    return Result(curve, fit)
