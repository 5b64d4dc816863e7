"""The estimation stage: a fit for each curve, or the reason why it has none."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from msgspec import structs

from curvefit_app.analysis.curves import CurveData
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.engine import fit_outputs
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.sharing.joint import fit_jointly
from curvefit_app.fitting.spec import FitSpec
from curvefit_app.memo import Memo

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Result:
    """One curve: a fit, or the reason why there is none."""

    curve: CurveData
    fit: Fit | None
    error: CurvefitError | None = None
    rejection_failed: bool = False  # it would fail without the standards that miss their limits
    derived: Memo[Any] = field(default_factory=lambda: Memo(16))

    def kept(self, key: Hashable, make: Callable[[], T]) -> T:
        """Work on the fit, such as diagnostics, done once and kept for whoever asks next."""
        value: T = self.derived.get(key, make)
        return value

    def require_fit(self) -> Fit:
        if self.fit is None:
            raise self.error or CurvefitError("There is no fit.")
        return self.fit


def estimated(curves: list[CurveData], spec: FitSpec, draft: bool) -> dict[CurveData, Result]:
    results = {curve: Result(curve, None, curve.error) for curve in curves if curve.error}
    if usable := [curve for curve in curves if not curve.error]:
        # The rows' own weighting calls its column by name, as the fit's description must.
        spec = structs.replace(spec, weighting=usable[0].output.data.weighting)
        outputs = [curve.output for curve in usable]
        if spec.is_joint:
            fits = fit_jointly(outputs, spec, reference_among(usable, spec.reference))
        else:
            fits = fit_outputs(outputs, spec, draft=draft)
        results |= {curve: _result(curve, fit) for curve, fit in zip(usable, fits, strict=True)}
    return results


def reference_among(curves: Sequence[CurveData], name: str | None) -> int | None:
    """The place of the curve with this label, or else of the only one with this group."""
    if name is None:
        return None
    labels = [curve.label for curve in curves]
    if name in labels:
        return labels.index(name)
    wanted = name.strip().casefold()
    found = [
        i
        for i, c in enumerate(curves)
        if wanted in (c.label.casefold(), (c.group or "").casefold())
    ]
    if len(found) != 1:
        raise CurvefitError(
            f"The reference must be one of the curves ({listing(labels, 12)}), not “{name}”."
        )
    return found[0]


def _result(curve: CurveData, fit: Fit | CurvefitError) -> Result:
    if isinstance(fit, CurvefitError):
        return Result(curve, None, fit)
    return Result(curve, fit)
