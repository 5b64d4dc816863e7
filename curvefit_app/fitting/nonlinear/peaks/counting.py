"""The automatic number of peaks: add them one at a time, and keep the number with the least BIC."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.fitting.nonlinear.definition import Values
from curvefit_app.fitting.nonlinear.peaks.search import PeakSearch, residual_of
from curvefit_app.fitting.nonlinear.solver.variable_projection import States

_NEIGHBOURS = 31  # points over which the scatter counts as constant
_FAIR_GAIN = 0.03  # of the RSS; the search ends after two peaks in a row that gain less


@dataclass(frozen=True)
class FoundPeaks:
    search: PeakSearch
    states: States

    @property
    def count(self) -> int:
        return len(self.search.tags)

    @property
    def values(self) -> Values:
        return self.search.problem.values(self.states)

    @property
    def residual(self) -> Array:
        return residual_of(self.search.problem, self.states)

    @property
    def is_complete(self) -> bool:
        """Whether only noise is left."""
        return not self.search.leaves_structure(self.states)


def counted(search_for: Callable[[int], PeakSearch], most: int, is_curved: bool) -> FoundPeaks:
    """The best fit of up to `most` peaks, on a baseline that `is_curved` or not.

    `search_for` gives the search for some number of them.
    """
    first = search_for(1)
    fits, idle = [FoundPeaks(first, first.best())], 0
    while len(fits) < most and idle < 2 and not fits[-1].is_complete:
        last, search = fits[-1], search_for(len(fits) + 1)
        *others, new = search.tags
        old_tags = dict(zip(others, last.search.tags, strict=True))
        states = search.added(others, search.outline.renumbered(last.values, old_tags), new)
        fits.append(FoundPeaks(search, states))
        idle = idle + 1 if states.cost[0] > (1 - _FAIR_GAIN) * last.states.cost[0] else 0
    best = simplest(fits)
    best = FoundPeaks(best.search, best.search.improved(best.states))
    while best.count > 1:  # an early peak may have stood in for several that were found later
        fewer = _keeping(best.search.by_strength(best.values)[1:], best, search_for)
        if simplest([fewer, best]) is best:
            break
        best = fewer
    if is_curved and len(peaks := _apart_from_background(best)) < best.count:
        return _keeping(peaks, best, search_for)
    return best


def _keeping(
    tags: list[str], found: FoundPeaks, search_for: Callable[[int], PeakSearch]
) -> FoundPeaks:
    search = search_for(len(tags))
    values = search.outline.renumbered(found.values, dict(zip(search.tags, tags, strict=True)))
    return FoundPeaks(search, search.best(values))


def _apart_from_background(found: FoundPeaks) -> list[str]:
    """A hump over a third of the range, and far wider than the rest, only mends the baseline."""
    search = found.search
    widths = {tag: 2 * search.outline.half_width(tag, found.values) for tag in search.tags}
    typical = np.quantile(list(widths.values()), 0.5, method="lower")
    widest = max(search.problem.points.span / 3, 3 * typical)
    return [tag for tag, width in widths.items() if width <= widest]


def simplest(fits: list[FoundPeaks]) -> FoundPeaks:
    """By the BIC, with the scatter that the closest fit leaves.

    That scatter is taken point by point, since counts are noisier on a peak. Residuals that follow
    their neighbours, as after smoothing, count as fewer points. Both would pass for peaks.
    """
    closest = min(fits, key=lambda each: each.states.cost[0])
    left = closest.residual
    count, rss = len(left), left @ left + (100 * closest.states.noise[0]) ** 2
    size = len(closest.search.outline.searched) + 1  # of one peak
    spare = max(count - len(closest.search.problem.model.names), 1)
    window = np.ones(min(_NEIGHBOURS, count))
    variance = np.maximum(np.convolve(left**2, window / len(window), "same"), rss / spare)
    alike = np.clip(left[1:] @ left[:-1] / rss, 0, 0.99)
    independent = (1 - alike) / (1 + alike)

    def bic(fit: FoundPeaks) -> float:
        misfit = independent * (fit.residual**2 / variance).sum()
        return float(misfit + fit.count * size * np.log(count))

    return min(fits, key=bic)
