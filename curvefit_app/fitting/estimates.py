"""A fit's coefficients and derived values: their intervals, and whether the data determine them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.fitting.distributions import f_tail, t_tails
from curvefit_app.fitting.estimation import Profiler, ProfileRequest
from curvefit_app.fitting.solution import Doses
from curvefit_app.fitting.weighting.profiles_with_x import with_positions_refitted

if TYPE_CHECKING:
    from curvefit_app.fitting.result import Fit

NO_RESPONSE, NOT_DETERMINED = "no response", "not determined"

_BY_CHANCE = 0.01
_PLAIN_R_SQUARED = 0.95  # with a point or two to spare, even so good a curve can fail the F test
_FAR = 10  # times the highest dose, or below the lowest
_ENDLESS = 1e6  # likewise


@dataclass(frozen=True)
class Estimate:
    """A coefficient or a derived value. What does not exist is NaN, and an open end is infinite."""

    name: str
    term: str
    value: float
    se: float
    low: float
    high: float
    t: float
    p: float
    instead: str = ""  # what to show in place of a value that the data do not determine

    @property
    def determined(self) -> bool:
        return not self.instead

    @property
    def reported(self) -> str:
        return self.instead or f"{self.value:.6g}"

    @property
    def shown(self) -> float | str:
        """For a table's cell."""
        return self.instead or self.value


def profile_together(fits: Iterable["Fit"]) -> None:
    """Find the profile intervals of many fits in stacks, which is far quicker than one by one."""
    stacks: dict[Profiler, list[Fit]] = {}
    for fit in fits:
        if (profiler := fit.estimation.profiler) and awaits_profile(fit):
            stacks.setdefault(profiler, []).append(fit)
    for profiler, members in stacks.items():
        requests = [_request(fit) for fit in members]
        for fit, request, ends in zip(members, requests, profiler.ends(requests), strict=True):
            if fit.output.data.x_sd is not None:
                ends = with_positions_refitted(fit, request, ends)
            fit.estimation.ends[fit.curve_index] = ends


def awaits_profile(fit: "Fit") -> bool:
    if not fit.estimation.profiler or fit.curve_index in fit.estimation.ends:
        return False
    solution = fit.solution
    if not fit.has_errors or not solution.parameter_count:
        return False
    return bool(solution.shared) or not has_no_response(fit)


def _listed(fit: "Fit") -> tuple[list[str], Array, Array]:
    """The names, values and standard errors of the coefficients, then of the derived values."""
    solution = fit.solution
    names = [*solution.names, *(each.name for each in solution.derived)]
    values = np.append(solution.coefficients, [each.value for each in solution.derived])
    return names, values, np.append(fit.standard_errors, fit.derived_errors)


def _is_free(fit: "Fit", name: str, error: float) -> bool:
    """A value has no error if it is fixed or at a bound, but also if it is undetermined."""
    return not math.isnan(error) or name in fit.solution.undetermined


def _request(fit: "Fit") -> ProfileRequest:
    wanted = {
        name: (value if _is_free(fit, name, error) else math.nan, error * fit.quantile)
        for name, value, error in zip(*_listed(fit), strict=True)
    }
    return ProfileRequest(
        fit.estimation.place + fit.curve_index,
        fit.solution,
        wanted,
        margin=fit.quantile * fit.error_scale,
        match_errors=bool(fit.robust or fit.blank_effect),
    )


def has_no_response(fit: "Fit") -> bool:
    """Whether a dose-response curve fails to beat a flat line clearly, by the F test."""
    doses = fit.solution.doses
    if doses is None or not doses.is_response or not fit.solution.parameter_count:
        return False
    if fit.solution.shared and _is_saturated(fit, doses):
        return False
    explained = fit.statistics.r_squared
    if explained > _PLAIN_R_SQUARED or (explained > 0 and fit.dof < 1) or beats_a_flat_line(fit):
        return False
    # A shared shape that does not suit the curve hides its response, and swells the scatter.
    return not fit.estimation.responds_alone(fit.curve_index)


def beats_a_flat_line(fit: "Fit") -> bool:
    explained = fit.statistics.r_squared
    if not explained > 0 or fit.dof < 1:
        return False
    if explained >= 1:
        return True
    extra = max(fit.solution.parameter_count - 1, 1)
    own_share = fit.solution.rss / fit.estimation.objective  # of the pooled scatter
    f = explained / extra / (1 - explained) * fit.dof * own_share
    return f_tail(f, extra, fit.dof) <= _BY_CHANCE


def _is_saturated(fit: "Fit", doses: Doses) -> bool:
    """With its whole shape shared, a flat curve may be one that responds fully at every dose."""
    solution, (lowest, _) = fit.solution, _dose_range(fit, doses)
    held = solution.shared | solution.fixed
    own = {
        n: v for n, v in zip(solution.names, solution.coefficients, strict=True) if n not in held
    }
    return bool(own) and all(name in doses.names and v < lowest for name, v in own.items())


@np.errstate(all="ignore")
def estimates_of(fit: "Fit") -> tuple[Estimate, ...]:
    """The coefficients, then the derived values."""
    names, values, errors = _listed(fit)
    terms = [*fit.solution.terms, *(each.meaning for each in fit.solution.derived)]
    t = np.where((errors > 0) & (not fit.is_penalised), values / errors, np.nan)
    ends = values[:, None] + np.outer(errors * fit.quantile, [-1, 1])
    for i, each in enumerate(fit.solution.derived, len(fit.solution.names)):
        if each.ends and fit.has_errors:
            ends[i] = each.ends(errors[i] * fit.quantile)
    words = [""] * len(names)
    if fit.estimation.profiler:
        profile_together([fit])
        if (found := fit.estimation.ends.get(fit.curve_index)) is not None:
            ends = np.where(np.isnan(found), ends, found)
        if fit.solution.shared:
            ends[_stranded(fit, names, ends)] = -np.inf, np.inf
        is_open = [math.isinf(low) or math.isinf(high) for low, high in ends.tolist()]
        words = [_instead(fit, *each) for each in zip(names, values, is_open, strict=True)]
    if has_no_response(fit):
        for i, name in enumerate(names):
            if name not in fit.solution.fixed | fit.solution.shared:
                ends[i], words[i] = (-np.inf, np.inf), NO_RESPONSE
    rows = np.array([values, errors, *ends.T, t, t_tails(t, fit.interval_dof)]).T.tolist()
    return tuple(
        Estimate(name, term, *row, instead=word)  # type: ignore[misc]
        for name, term, row, word in zip(names, terms, rows, words, strict=True)
    )


def _stranded(fit: "Fit", names: list[str], ends: Array) -> list[int]:
    """The places of undetermined doses whose intervals lie wholly out on a plateau.

    The curve is the same all over such an interval, so its ends only show where the search stopped.
    """
    doses = fit.solution.doses
    if doses is None or doses.are_logs or {*doses.names}.isdisjoint(fit.solution.undetermined):
        return []
    lowest, highest = _dose_range(fit, doses)
    is_out = (ends[:, 1] < lowest / _ENDLESS) | (ends[:, 0] > highest * _ENDLESS)
    return [i for i, name in enumerate(names) if name in doses.names and is_out[i]]


def is_outside_doses(fit: "Fit", estimate: Estimate) -> bool:
    """Whether a dose response's EC50 is an extrapolation."""
    doses = fit.solution.doses
    if doses is None or not doses.is_response or estimate.name not in doses.names:
        return False
    lowest, highest = _dose_range(fit, doses)
    return estimate.name not in fit.solution.fixed and not lowest <= estimate.value <= highest


def _dose_range(fit: "Fit", doses: Doses) -> tuple[float, float]:
    """Without a zero dose."""
    x, (lowest, highest) = fit.domain.x[0], fit.domain.ranges[0]
    if lowest <= 0 < highest and not doses.are_logs:
        lowest = float(x.min(where=x > 0, initial=highest))
    return lowest, highest


def _instead(fit: "Fit", name: str, value: float, is_open: bool) -> str:
    solution, doses = fit.solution, fit.solution.doses
    is_loose = is_open or name in solution.undetermined
    if doses and name in doses.names and name not in solution.fixed:
        lowest, highest = _dose_range(fit, doses)
        if doses.are_logs:
            margin = (highest - lowest) / 2
            is_far = not lowest - margin <= value <= highest + margin
        else:
            is_far = not lowest / _FAR <= value <= highest * _FAR
        if is_loose or (is_far and doses.is_response):
            if value > highest:
                return f"> {highest:.6g}"
            if value < lowest:
                return f"< {lowest:.6g}"
    return NOT_DETERMINED if is_loose else ""
