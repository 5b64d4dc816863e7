"""Multi-start search: rank many guesses, descend from a few, and polish the best."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from curvefit_app.arrays import Array, Indices
from curvefit_app.fitting.nonlinear.points import SortedPoints
from curvefit_app.fitting.nonlinear.solver.levenberg_marquardt import EXACT, Descent, descend
from curvefit_app.fitting.nonlinear.solver.variable_projection import SeparableProblem, States

ROUGH = 1e-4
"""The tolerance at which minima can be told apart."""

Guesses = Mapping[str, Array | float]


@dataclass(frozen=True)
class SearchData:
    """What a search for one curve's starts may look at."""

    problem: SeparableProblem  # a stack of one, on a thinned sample of the points
    all_points: SortedPoints


def promising(costs: Array, keep: int = 8) -> tuple[Indices, Indices]:
    """Up to `keep` trials for each curve from costs[curve, trial], as (curves, trials)."""
    # Equal costs are nearly always the same curve: a repeat, or its mirror image.
    logs = np.log(costs).round(9)
    order = np.argsort(logs, axis=1, kind="stable")
    logs = np.take_along_axis(logs, order, axis=1)
    distinct = np.ones(logs.shape, bool)
    distinct[:, 1:] = (logs[:, 1:] != logs[:, :-1]) & np.isfinite(logs[:, 1:])
    counts = distinct.sum(axis=1)
    curves, ranks = np.nonzero(np.arange(keep) < counts[:, None])
    # The very best tend to share one valley, so the later picks are spread out.
    ranks = ranks + ((ranks / keep) ** 3 * np.maximum(counts[curves] - keep, 0) / 2).astype(int)
    return curves, order[distinct][(np.cumsum(counts) - counts)[curves] + ranks]


def sift(problem: SeparableProblem, theta: Array, keep: int, steps: int = 12) -> States:
    """For a stack of one, descend a little from `keep` promising rows of `theta`."""
    if len(theta) > keep:
        theta = theta[promising(problem.costs(theta)[None], keep)[1]]
    return descend(problem, theta, steps, ROUGH).states


def leaders(states: States, count: int) -> States:
    """Each curve's best `count` distinct minima, from states sorted by curve and cost."""
    apart = states.cost[1:] > states.cost[:-1] * (1 + 10 * ROUGH)
    states = states.take(np.append(True, apart | (np.diff(states.curve) > 0)))
    return states.take(
        np.arange(len(states.curve)) - states.curve.searchsorted(states.curve) < count
    )


def polish(
    problem: SeparableProblem, theta: Array, curves: Indices | None = None, steps: int = 300
) -> Descent:
    """Descend to the last digit from each curve's best row of `theta`. One result a curve."""
    curves = np.zeros(len(theta), np.intp) if curves is None else curves
    _, firsts, counts = np.unique(curves, return_index=True, return_counts=True)
    alone = counts == 1
    if alone.all():
        return descend(problem, theta, steps, EXACT, 1e-8, curves=curves)
    found = descend(problem, theta, steps // 5, 1e-7, 1e-4, curves=curves).best()
    found.states.theta[alone] = theta[firsts[alone]]  # as if it had no others in its stack
    if (going := alone | ~found.stalled).any():
        rest = found.states.take(going)
        found.put(going, descend(problem, rest.theta, steps, EXACT, 1e-8, curves=rest.curve))
    return found
