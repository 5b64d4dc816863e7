"""How well a fit describes its rows."""

import math
from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, blocks
from curvefit_app.fitting.distributions import chi_squared_tail
from curvefit_app.fitting.solution import Solution


@dataclass(frozen=True)
class Totals:
    """What the statistics need from the rows. It does not change with the model."""

    count: int
    span: float
    about_mean: float  # √Σw(y − ȳ)²
    about_zero: float  # √Σw·y²
    log_roots: float  # ½Σ ln w
    heaviest: int  # the row with the largest weight


@dataclass(frozen=True)
class Statistics:
    """Goodness of fit. A statistic that does not apply to the fit is NaN."""

    r_squared: float  # uncentred for a linear model with no intercept
    r_squared_centred: float
    adjusted_r_squared: float
    sigma_ml: float
    log_likelihood: float
    aicc: float
    bic: float
    chi_squared: float
    chi_squared_p: float


def totals(y: Array, root: Array | None) -> Totals:
    """Block by block, by the pairwise update of Chan, Golub and LeVeque. `root` is √weights."""
    low, high = float(y.min()), float(y.max())
    heaviest = 0 if root is None else int(root.argmax())
    # Sums are taken in units of the largest value and weight, where squares cannot overflow.
    unit, heavy = (high - low) or 1.0, 1.0 if root is None else float(root[heaviest])
    origin, weight, mean, squares, logs = float(y[heaviest]), 0.0, 0.0, 0.0, 0.0
    for rows in blocks(len(y), 1 << 15):
        part = (y[rows] - origin) / unit
        w = np.ones_like(part) if root is None else (root[rows] / heavy) ** 2
        if not (added := float(w.sum())):
            continue
        own = float(w @ part) / added
        squares += float(w @ (part - own) ** 2) + (own - mean) ** 2 * weight * added / (
            weight + added
        )
        weight += added
        mean += (own - mean) * added / weight
        if root is not None:
            logs += float(np.log(root[rows], where=w > 0, out=np.zeros_like(w)).sum())
    about_mean = math.sqrt(squares) * unit * heavy
    about_zero = math.hypot(about_mean, (origin + mean * unit) * heavy * math.sqrt(weight))
    return Totals(len(y), high - low, about_mean, about_zero, logs, heaviest)


def statistics(
    solution: Solution, sums: Totals, has_likelihood: bool, chi_squared: float
) -> Statistics:
    """`chi_squared` is NaN unless the SDs are absolute."""
    n, p, rss, nan = sums.count, solution.parameter_count, solution.rss, math.nan
    dof = n - p if n - p > 1e-9 else nan

    def explained(total: float) -> float:
        share = math.sqrt(rss) / total if total else nan
        # A constant explains nothing, and the last digit of rounding is not worth showing.
        return 0.0 if abs(1 - share) < 1e-14 else 1 - share * share

    centred = explained(sums.about_mean)
    r_squared = explained(sums.about_zero) if solution.through_origin else centred
    likelihood = nan
    if rss > 0 and dof > 0 and has_likelihood:
        likelihood = sums.log_roots - n / 2 * (math.log(2 * math.pi / n) + math.log(rss) + 1)
    k = p + 1
    return Statistics(
        r_squared=r_squared,
        r_squared_centred=centred,
        adjusted_r_squared=1 - (1 - r_squared) * (n - (not solution.through_origin)) / dof,
        sigma_ml=math.sqrt(rss / n),
        log_likelihood=likelihood,
        aicc=2 * k * n / (n - k - 1) - 2 * likelihood if n > p + 2 else nan,
        bic=k * math.log(n) - 2 * likelihood,
        chi_squared=chi_squared,
        chi_squared_p=nan if math.isnan(chi_squared) else chi_squared_tail(chi_squared, dof),
    )
