"""The one way from rows and settings to fits.

Outputs with about as many rows as each other are fitted together, as a stack.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec import structs

from curvefit_app.arrays import Array, Indices, blocks
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.fitting.catalogue import BASES, Family, options_of
from curvefit_app.fitting.curves import LinearFormula, NeedsSearch, definition_for, depends_on_rows
from curvefit_app.fitting.estimation import Estimation
from curvefit_app.fitting.linear.problem import Problem
from curvefit_app.fitting.linear.solver import LinearSolver
from curvefit_app.fitting.nonlinear.definition import CurveDefinition
from curvefit_app.fitting.nonlinear.peaks.shapes import SHAPES
from curvefit_app.fitting.nonlinear.peaks.survey import PeakSurvey, for_any_curve
from curvefit_app.fitting.nonlinear.points import (
    STACK_CELLS,
    PointStack,
    stacked,
    stacked_roots,
    width_class,
)
from curvefit_app.fitting.nonlinear.problem_setup import check_points
from curvefit_app.fitting.nonlinear.profiles.profiler import StackProfiler
from curvefit_app.fitting.nonlinear.separable import FittedCurve
from curvefit_app.fitting.nonlinear.stack_fitter import StackFitter
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.rows import Data, Output
from curvefit_app.fitting.solution import Curve, Solution
from curvefit_app.fitting.spec import FitSpec, Model, Penalty
from curvefit_app.fitting.weighting.errors_in_x import fit_with_errors_in_x, has_errors_in_x
from curvefit_app.fitting.weighting.reweighting import alive, settle, settled_fit
from curvefit_app.fitting.weighting.weights import Weights, depends_on_y, weigh
from curvefit_app.progress import checkpoint
from curvefit_app.setting import check

_DRAFT_ROWS = 2_000  # below this, iterating the weights again is quick enough

_Solver = Callable[[Problem, int, Solution | None, bool], Solution]


class _Job(NamedTuple):
    """One output with its first weights."""

    output: Output
    weights: Weights
    column: int  # its place among the outputs that share `weights.problem`
    provisional: bool  # the weights are an earlier fit's, and are not iterated


def fit_output(output: Output, spec: FitSpec) -> Fit:
    """`fit_outputs` for one output, raising its error."""
    (fit,) = fit_outputs([output], spec)
    if isinstance(fit, CurvefitError):
        raise fit
    return fit


@np.errstate(all="ignore")
def fit_outputs(
    outputs: Sequence[Output],
    spec: FitSpec,
    draft: bool = False,
    family: Family | None = None,
    rough: bool = False,
) -> list[Fit | CurvefitError]:
    """Fit each output. One that fails gives its error, and the others go on.

    A `draft` may keep the last fit's iterated weights, and then says that it is provisional.
    A `rough` fit is only good enough to rank models by.
    `family` stands in for the model's kind when the terms are Python functions.
    """
    try:
        check(spec)
        if has_errors_in_x(outputs):
            return fit_with_errors_in_x(outputs, spec, partial(fit_outputs, family=family))
    except CurvefitError as error:
        return [error.with_traceback(None)] * len(outputs)
    family = family or BASES.get(spec.model.kind)
    if family is None:
        spec = structs.replace(spec, penalty=Penalty())
    fits: dict[int, Fit | CurvefitError] = {}
    definitions: dict[object, CurveDefinition] = {}
    stacks: dict[object, tuple[CurveDefinition | Family, dict[int, _Job]]] = {}
    for number, output in enumerate(outputs):
        data = output.data
        try:
            job = _job(output, spec, draft)
            if family:
                stacks.setdefault((data.domain.count, job.provisional), (family, {}))[1][number] = (
                    job
                )
                continue
            if spec.model.kind == "formula":
                if number:
                    checkpoint(len(fits) / len(outputs) or None)
                with suppress(NeedsSearch):  # it is not linear in its parameters after all
                    (fits[number],) = _fits(_LinearFitter([job], spec, None), [job], spec)
                    continue
            alike = data if depends_on_rows(spec.model) else data.domain.labels
            if alike not in definitions:
                definitions[alike] = _definition(spec.model, data)
            definition = definitions[alike]
            if definition.peaks and not definition.within_x:
                checkpoint(number / len(outputs) or None)
                definition = _surveyed(definition, job, spec)
        except CurvefitError as error:
            fits[number] = error.with_traceback(None)
            continue
        # Surveyed peaks have limits and starts of their own.
        own = (definition.guess, *definition.limits.items()) if definition.peaks else None
        shape = len(data.domain.x), width_class(data.domain.count)
        key = definition.equation, own, shape, job.provisional
        stacks.setdefault(key, (definition, {}))[1][number] = job
    for model, jobs in stacks.values():
        numbers = list(jobs)
        size = max(1, STACK_CELLS // max(len(job.output.y) for job in jobs.values()))
        for part in blocks(len(numbers), size):
            if fits:
                checkpoint(len(fits) / len(outputs))
            found = _fit_stack(model, [jobs[number] for number in numbers[part]], spec, rough)
            fits.update(zip(numbers[part], found, strict=True))
    return [fits[number] for number in range(len(outputs))]


def first_weights(output: Output, spec: FitSpec) -> Weights:
    """Before any iteration."""
    return _job(output, spec, draft=False).weights


def _job(output: Output, spec: FitSpec, draft: bool) -> _Job:
    data = output.data
    if not data.domain.count:
        reasons = listing([skipped.reason for skipped in output.skipped], 3)
        why = f" ({reasons})" if reasons else ""
        raise CurvefitError(f"There are no rows left to fit{why}.")
    if draft and (last := data.weights.get(("last", output.index, spec.robust))):
        return _Job(output, last, 0, provisional=True)
    own = depends_on_y(data.weighting)
    key = output.index if own else None
    if key not in data.weights:
        ys = (output.y,) if own else data.ys
        data.weights[key] = weigh(data.domain, ys, data.weighting, data.column, output.offset)
    return _Job(output, data.weights[key], 0 if own else output.index, provisional=False)


def _fit_stack(
    model: CurveDefinition | Family, jobs: Sequence[_Job], spec: FitSpec, rough: bool
) -> list[Fit | CurvefitError]:
    try:
        if isinstance(model, Family):
            return list(_fits(_LinearFitter(jobs, spec, model), jobs, spec, rough))
        return list(_fits(_stack_fitter(model, jobs, spec, rough), jobs, spec, rough))
    except CurvefitError as error:  # in the settings, so it is every curve's
        return [error.with_traceback(None)] * len(jobs)


def _stack_fitter(
    definition: CurveDefinition, jobs: Sequence[_Job], spec: FitSpec, rough: bool = False
) -> StackFitter:
    domains = [job.output.data.domain for job in jobs]
    return StackFitter(definition, spec.model.parameters, domains, _points(jobs), rough)


def _points(jobs: Sequence[_Job]) -> PointStack:
    xs, ys = [job.output.data.domain.x for job in jobs], [job.output.y for job in jobs]
    return PointStack.padded(xs, ys, [job.weights.problem.root for job in jobs])


def _definition(model: Model, data: Data) -> CurveDefinition:
    definition = definition_for(model, data.domain)
    return for_any_curve(definition, model) if definition.peaks else definition


def _surveyed(definition: CurveDefinition, job: _Job, spec: FitSpec) -> CurveDefinition:
    """The definition of peaks, with the number, limits and starts that suit this curve."""
    model, points = spec.model, _points([job])
    points = points.reordered(points.order())
    settings = [p for p in model.parameters if p.name in definition.meanings]
    if errors := check_points(definition, settings, points, [job.output.data.domain]):
        raise errors[0]
    return PeakSurvey(SHAPES[model.kind], model, options_of(model), points).definition()


def _fits(
    fitter: "StackFitter | _LinearFitter", jobs: Sequence[_Job], spec: FitSpec, rough: bool = False
) -> Iterator[Fit | CurvefitError]:
    """Each job's fit, after iterating the weights if they depend on it."""
    ys, roots = [job.output.y for job in jobs], [job.weights.problem.root for job in jobs]
    root, settled = stacked_roots(ys, roots), None
    if (jobs[0].weights.follow_curve or spec.robust) and not jobs[0].provisional:
        outputs, weights = [job.output for job in jobs], [job.weights for job in jobs]
        settled = settle(fitter, outputs, weights, root, spec, 1e-6 if rough else 1e-12)
        root = settled.root
    curves = alive(np.arange(len(jobs)), fitter.errors)
    found: dict[int, Estimation | None] = {}
    if len(curves):
        root = root[curves] if root is not None and len(curves) < len(jobs) else root
        found = dict(zip(curves.tolist(), fitter.estimations(curves, root), strict=True))
    for i, (output, first, _, provisional) in enumerate(jobs):
        if i in fitter.errors or (own := found[i]) is None:
            yield fitter.errors[i]
        elif settled is None:
            yield Fit(output, spec, own, first, provisional=provisional)
        else:
            fit = settled_fit(output, spec, own, first, settled, i)
            if isinstance(fit, Fit) and fit.solved and fit.n > _DRAFT_ROWS:
                last = replace(first, problem=fit.solved)
                output.data.weights["last", output.index, spec.robust] = last
            yield fit


class _LinearFitter:
    """Linear curves are solved exactly, one at a time, after Auto has chosen for all at once."""

    def __init__(self, jobs: Sequence[_Job], spec: FitSpec, family: Family | None) -> None:
        self._ys = [job.output.y for job in jobs]
        self._solvers = [_linear_solver(job.output.data, spec, family) for job in jobs]
        self._problems = [(job.weights.problem, job.column) for job in jobs]
        self._last: dict[int, Solution] = {}
        self.errors: dict[int, CurvefitError] = {}

    def first_values(self, curves: Indices, root: Array | None, robust: bool) -> Array:
        return self._values(curves)

    def next_values(self, curves: Indices, root: Array, may_search: bool) -> Array:
        for i, own in zip(curves.tolist(), root, strict=True):
            self._problems[i] = Problem(self._problems[i][0].domain, (self._ys[i],), own), 0
            if may_search:
                del self._last[i]
        return self._values(curves)

    def estimations(self, curves: Indices, root: Array | None) -> list[Estimation | None]:
        solutions = self._solutions(curves, rough=False)
        return [Estimation.of(found, len(self._ys[0])) if found else None for found in solutions]

    def _values(self, curves: Indices) -> Array:
        pairs = zip(curves.tolist(), self._solutions(curves, rough=True), strict=True)
        return stacked(
            [f.curve.values(self._problems[i][0].domain.x) if f else self._ys[i] for i, f in pairs]
        )

    def _solutions(self, curves: Indices, rough: bool) -> Iterator[Solution | None]:
        """With each curve's last degree and λ, if it has any. None for a curve that fails."""
        LinearSolver.choose_together(
            (solver, self._problems[i][0], self._problems[i][1])
            for i in curves.tolist()
            if i not in self._last and isinstance(solver := self._solvers[i], LinearSolver)
        )
        for i in curves.tolist():
            if i:
                checkpoint()
            try:
                self._last[i] = self._solvers[i](*self._problems[i], self._last.get(i), rough)
                yield self._last[i]
            except CurvefitError as error:
                self.errors[i] = error.with_traceback(None)
                yield None


def _linear_solver(data: Data, spec: FitSpec, family: Family | None) -> _Solver:
    """It takes a problem, its column, a solution whose degree and λ to keep, and `rough`."""
    if family:
        return LinearSolver(data.domain, spec, family, options_of(spec.model), data.bases)
    return LinearFormula(data.domain, spec.model, data.bases)


@np.errstate(all="ignore")
def curves_under(fit: Fit, roots: Iterable[Array]) -> list[Curve]:
    """The curve refitted under each of other √w, with the fit's own degree, λ or valley."""
    output, spec, start = fit.output, fit.spec, fit.solution.curve
    problems = (Problem(fit.domain, (fit.y,), root) for root in roots)
    if not isinstance(start, FittedCurve):
        solve = _linear_solver(output.data, spec, BASES.get(spec.model.kind))
        return [_linear_curve_under(fit, solve, problem) for problem in problems]
    profiler = fit.estimation.profiler
    if isinstance(profiler, StackProfiler):  # it has the number of peaks, and their limits
        definition = profiler.definition
    else:
        definition = definition_for(spec.model, fit.domain)
    jobs, curves = (_job_under(fit, problem) for problem in problems), list[Curve]()
    while stack := list(islice(jobs, max(1, STACK_CELLS // fit.n))):
        curves += _stack_fitter(definition, stack, spec).curves_from(start.parameters)
    return curves


def _job_under(fit: Fit, problem: Problem) -> _Job:
    return _Job(fit.output, replace(fit.weights, problem=problem), 0, provisional=True)


def _linear_curve_under(fit: Fit, solve: _Solver, problem: Problem) -> Curve:
    try:
        return solve(problem, 0, fit.solution, True).curve
    except NeedsSearch:  # under these weights, a typed formula is singular or meets a bound
        definition = definition_for(fit.spec.model, fit.domain)
        return _stack_fitter(definition, [_job_under(fit, problem)], fit.spec).curves_from(None)[0]
