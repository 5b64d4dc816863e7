"""The profile intervals of a fitted stack: every end of every value of every curve at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from curvefit_app.arrays import Array, Indices, blocks
from curvefit_app.fitting.estimation import ProfileRequest
from curvefit_app.fitting.nonlinear.definition import CurveDefinition
from curvefit_app.fitting.nonlinear.points import PointStack
from curvefit_app.fitting.nonlinear.profiles.holding import StackHolder
from curvefit_app.fitting.nonlinear.profiles.quantities import REPORTED_ORIGIN, Quantities
from curvefit_app.fitting.nonlinear.profiles.search import find_ends
from curvefit_app.fitting.nonlinear.reporting import ORIGIN_MOVED
from curvefit_app.fitting.nonlinear.solver.variable_projection import SeparableProblem, States
from curvefit_app.fitting.nonlinear.two_lines import BREAK, gaps_of
from curvefit_app.fitting.nonlinear.x_origin import ORIGIN

_LONG, _STAND_IN = 5_000, 1_000  # points
_CELLS = 1 << 18  # walks × points in one search
_ROUNDING = 1e5  # scatter within this multiple of the rounding error cannot show a profile's shape


@dataclass(frozen=True, eq=False)
class StackProfiler:
    definition: CurveDefinition
    problem: SeparableProblem  # a long curve's may be thinned
    states: States  # the minima
    heaviest: Array  # the largest √w, which the problem's weights were divided by
    count: int  # of the longest curve's points, before any thinning

    @cached_property
    def _quantities(self) -> Quantities:
        return Quantities(self.definition, self.problem.model)

    @np.errstate(all="ignore")
    def ends(self, requests: Sequence[ProfileRequest]) -> list[Array]:
        cells = 2 * len(self._quantities.names) * min(self.count, _LONG)
        parts = blocks(len(requests), max(1, _CELLS // cells))
        return [ends for part in parts for ends in self._ends(requests[part])]

    def _ends(self, requests: Sequence[ProfileRequest]) -> list[Array]:
        quantities, curves = self._quantities, np.array([each.place for each in requests])
        problem = self._stand_in(curves) if self.count > _LONG else self.problem.take(curves)
        is_moved = [all(n.code != ORIGIN_MOVED for n in r.solution.notices) for r in requests]
        origins = {REPORTED_ORIGIN: problem.curve_constants.get(ORIGIN, 0) * np.array(is_moved)}
        problem = replace(problem, curve_constants={**problem.curve_constants, **origins})
        allowed = (
            np.array([each.margin for each in requests]) / problem.unit / self.heaviest[curves]
        )
        holder = StackHolder(problem, quantities, self.states.theta[curves], allowed**2)

        missing = (np.nan, np.nan)
        asked = np.array([[r.wanted.get(n, missing) for n in quantities.names] for r in requests])
        values, half_widths = asked[..., 0], asked[..., 1]
        matched = np.array([each.match_errors or self.count > _LONG for each in requests])
        half_widths = np.where(quantities.is_log, half_widths / np.abs(values), half_widths)
        rises = (half_widths.repeat(2) / holder.unit_errors) ** 2
        usable = matched.repeat(2 * values.shape[1]) & (rises > 0) & np.isfinite(rises)
        holder.allowance = np.where(usable, rises, holder.allowance)

        walks = 2 * values.shape[1]  # for each curve
        own = holder.fitted.values[::walks]
        is_rough = allowed > _ROUNDING * holder.noise[::walks]
        wanted = np.isfinite(values + own) & is_rough[:, None]
        found = find_ends(holder, holder.fitted, wanted)
        turns = np.where(np.isclose(values, own, rtol=1e-3, atol=0), 0, values - own)  # of a phase
        sizes = np.where(np.isinf(found), found, np.exp(found)) * np.sign(values)[..., None]
        ends = np.sort(np.where(quantities.is_log[:, None], sizes, found + turns[..., None]))
        places = {name: i for i, name in enumerate(quantities.names)}
        has_break = self.definition.has_break and BREAK in places and self.count <= _LONG
        if has_break and (gaps := gaps_of(problem)):
            # The break's profile has a corner at every x, and may dip below the limit again.
            exact = gaps.intervals(holder.allowance[2 * places[BREAK] :: walks])
            ends[:, places[BREAK]] = np.where(wanted[:, places[BREAK], None], exact, np.nan)
        ends = np.concatenate([ends, np.full((len(ends), 1, 2), np.nan)], axis=1)
        return [
            each[[places.get(name, -1) for name in request.wanted]]
            for request, each in zip(requests, ends, strict=True)
        ]

    def _stand_in(self, curves: Indices) -> SeparableProblem:
        """Fewer points, with the same total weight, that lie exactly on the fitted curves.

        They have the same minimum. A long curve's profile is symmetric but for a small term that
        comes from the curve's shape and not from its noise, and they have that term too.
        """
        problem = self.problem.take(curves)
        stack = problem.stack.thinned(_STAND_IN, average=False)
        fitted = self.problem.all_values(self.states.take(curves))
        values = {name: each[:, None] for name, each in fitted.items()}
        (y,) = problem.model.whole.run(values | dict(zip(problem.inputs, stack.x, strict=True)))
        y = np.broadcast_to(y, stack.y.shape)
        return replace(problem, stack=PointStack(stack.x, y, stack.root_weights, stack.counts))
