"""Typed settings that have limits. Each gives the changed project, or refuses the value."""

from msgspec import structs

from curvefit_app.errors import CurvefitError
from curvefit_app.project.analysis import Project
from curvefit_app.project.settings import Acceptance


def _between(value: float | None, low: float, high: float, ends: bool = False) -> float:
    if value is None or not (low <= value <= high if ends else low < value < high):
        raise CurvefitError(f"Type a number between {low:g} and {high:g}.")
    return value


def with_level(project: Project, percent: float | None) -> Project:
    return project.with_fit(level=round(_between(percent, 0.001, 99.99999) / 100, 12))


def with_alpha(project: Project, alpha: float | None) -> Project:
    return project.with_settings(alpha=_between(alpha, 0, 0.5))


def with_share(project: Project, share: float | None) -> Project:
    return project.with_penalty(l1_ratio=_between(share, 0, 1, ends=True))


def with_strength(project: Project, strength: float | None) -> Project:
    """None is Auto."""
    if strength is not None and strength < 0:
        raise CurvefitError("λ must be zero or a positive number.")
    return project.with_penalty(strength=strength)


def with_range_end(project: Project, end: int, value: float | None) -> Project:
    low, high = project.settings.x_range
    low, high = (low, value) if end else (value, high)
    if low is not None and high is not None and low > high:
        raise CurvefitError("The lowest x cannot be above the highest.")
    return project.with_settings(x_range=(low, high))


def with_acceptance(project: Project, level: str, percent: float | None) -> Project:
    """`level` is lowest, middle or highest."""
    present = project.settings.standards or Acceptance()
    changed = structs.replace(present, **{level: _between(percent, 0, 1000)})
    return project.with_settings(standards=changed)
