"""From many guesses to one minimum: sift them on a few rows, then polish the best on all."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.fitting.nonlinear.levenberg_marquardt import EXACT, Descent, descend
from curvefit_app.fitting.nonlinear.rows import Rows
from curvefit_app.fitting.nonlinear.variable_projection import Problem, States

ROUGH = 1e-4
"""The tolerance at which minima can be told apart."""

Guesses = Mapping[str, Array | float]


@dataclass(frozen=True)
class Survey:
    """What a guess may look at."""

    problem: Problem  # on a small stand-in for the rows
    all_rows: Rows

    def holding(self, values: Mapping[str, float]) -> "Survey":
        held = {name: (value, value) for name, value in values.items()}
        return replace(self, problem=replace(self.problem, bounds={**self.problem.bounds, **held}))


def sift(problem: Problem, theta: Array, keep: int, steps: int = 12) -> States:
    """Descend a little from `keep` of the best rows of `theta`."""
    if len(theta) > keep:
        costs = problem.costs(theta)
        # Equal costs are nearly always the same curve: a repeat, or its mirror image.
        _, firsts = np.unique(np.log(costs).round(9), return_index=True)
        # The very best tend to share one valley, so the later picks are spread out.
        ranks = np.arange(min(keep, len(firsts)))
        ranks += ((ranks / keep) ** 3 * (len(firsts) - len(ranks)) / 2).astype(int)
        theta = theta[firsts[ranks]]
    return descend(problem, theta, steps, ROUGH).states


def leaders(states: States, count: int) -> Array:
    """The best few of sorted states, one for each minimum."""
    distinct = np.append(True, states.cost[1:] > states.cost[:-1] * (1 + 10 * ROUGH))
    return states.take(distinct).theta[:count]


def polish(problem: Problem, theta: Array, steps: int = 300) -> Descent:
    """Descend to the last digit from the best row of `theta`."""
    if len(theta) > 1:
        found = descend(problem, theta, steps // 5, 1e-7, 1e-4)
        if found.stalled[0]:
            return found
        theta = found.states.theta[:1]
    return descend(problem, theta, steps, EXACT, 1e-8)
