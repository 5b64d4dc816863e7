"""Typed settings that have limits. Each gives the changed project, or refuses the value."""

from msgspec import structs

from curvefit_app.errors import CurvefitError
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.settings import Acceptance


def _between(value: float | None, low: float, high: float, ends: bool = False) -> float:
    if value is None or not (low <= value <= high if ends else low < value < high):
        raise CurvefitError(f"Type a number between {low:g} and {high:g}.")
    return value


def with_level(analysis: Analysis, percent: float | None) -> Analysis:
    return analysis.with_fit(level=round(_between(percent, 0.001, 99.99999) / 100, 12))


def with_alpha(analysis: Analysis, alpha: float | None) -> Analysis:
    return analysis.with_settings(alpha=_between(alpha, 0, 0.5))


def with_share(analysis: Analysis, share: float | None) -> Analysis:
    return analysis.with_penalty(l1_ratio=_between(share, 0, 1, ends=True))


def with_strength(analysis: Analysis, strength: float | None) -> Analysis:
    """None is Auto."""
    if strength is not None and strength < 0:
        raise CurvefitError("λ must be zero or a positive number.")
    return analysis.with_penalty(strength=strength)


def with_range_end(analysis: Analysis, end: int, value: float | None) -> Analysis:
    low, high = analysis.settings.rows.x_range
    low, high = (low, value) if end else (value, high)
    if low is not None and high is not None and low > high:
        raise CurvefitError("The lowest x cannot be above the highest.")
    return analysis.with_settings(x_range=(low, high))


def with_acceptance(analysis: Analysis, level: str, percent: float | None) -> Analysis:
    """`level` is lowest, middle or highest."""
    present = analysis.settings.readings.standards or Acceptance()
    changed = structs.replace(present, **{level: _between(percent, 0, 1000)})
    return analysis.with_settings(standards=changed)
