"""Which one model, with which weights, suits one or more curves.

A fit's score is n·ln(GCV), which is on the scale of AICc and can be compared across weights, plus
a handicap that keeps a chance improvement from winning. The lowest score wins. The handicaps were
set by simulation: see tests/benchmarks/advice_rates.py.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from curvefit_app.arrays import Array, Indices
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import BASES
from curvefit_app.fitting.curves import parameters_of
from curvefit_app.fitting.diagnostics.influence import is_exact, suspects
from curvefit_app.fitting.diagnostics.pattern import runs
from curvefit_app.fitting.diagnostics.spikes import lone_spike, part_of
from curvefit_app.fitting.diagnostics.validation import log_gcv
from curvefit_app.fitting.engine import fit_outputs
from curvefit_app.fitting.nonlinear import CURVES
from curvefit_app.fitting.nonlinear.peaks.shapes import PEAKS
from curvefit_app.fitting.result import Fit
from curvefit_app.fitting.rows import Output
from curvefit_app.fitting.spec import FitSpec, Model, Weighting
from curvefit_app.progress import checkpoint

DOUBTS = "undetermined", "may-be-noise", "exact-fit"  # notices that count against a fit
CLEAR_LEAD = 6.0  # odds of twenty to one

_MOST_CURVES = 8
_MOST_ROWS = 2_000  # over all the curves
_LEVELS_FOR_HIGH_DEGREES = 12
_MOST_PEAKS = 5
_PEAKS = tuple(kind for kind, curve in PEAKS.items() if curve.course)
_USUAL = ("polynomial", *(k for k, c in CURVES.items() if c.is_sigmoid and not c.handicap))
_POINTS_TO_SMOOTH = 8
_DOF_TO_SPARE_A_POINT = 4
_LEADERS = 3  # the models that every weighting is tried on
_FINALISTS = 7  # the models that the chosen weighting is tried on

_PER_PARAMETER = 3.5
_FEW_TO_SPARE = 36.0  # over the degrees of freedom: few spare points may be followed by chance
_UNSOUND = 20.0
_NOT_A_LINE_OR_QUADRATIC = 6.0
_WEIGHT_HANDICAPS = {"1/x": 6.0, "1/x^2": 5.0, "1/y": 6.0, "1/y^2": 5.0}
_UNUSUAL_WEIGHTS = 5.0  # 1/y on a polynomial, or 1/x on a curve

_Scored = tuple[Model, float]


@dataclass(frozen=True)
class ModelSelection:
    weighting: Weighting
    ranking: tuple[_Scored, ...]  # each model and its score, the best first


def polynomials(output: Output, intercept: bool) -> list[Model]:
    """The degrees that are worth trying on these rows."""
    domain = output.data.domain
    levels = domain.level_count if domain.count else 0
    highest = 5 if levels >= _LEVELS_FOR_HIGH_DEGREES and len(domain.x) == 1 else 3
    degrees = range(1, max(min(highest, levels - 2), 1) + 1)
    return [Model("polynomial", {"degree": degree}, intercept) for degree in degrees]


def weightings_for(outputs: Sequence[Output]) -> list[Weighting]:
    """No weights, and those powers of x and y that every output allows."""
    kinds = ["none"]
    domains = [output.data.domain for output in outputs]
    if all(d.count and len(d.x) == 1 and not d.ranges[0][0] < 0 < d.ranges[0][1] for d in domains):
        kinds += ["1/x", "1/x^2"]
    if all((each.y > -each.offset).all() or (each.y < -each.offset).all() for each in outputs):
        kinds += ["1/y", "1/y^2"]
    return [Weighting(kind) for kind in kinds]  # type: ignore[arg-type]


def too_few_points(model: Model, output: Output) -> str | None:
    """Why a named curve cannot be judged on these rows, if it cannot."""
    domain = output.data.domain
    if model.kind not in CURVES or not domain.count:
        return None
    count = len(parameters_of(model, 1))
    if domain.count > count + 2 and domain.level_count >= count:
        return None
    points = f"{domain.count:,} points"
    if domain.level_count < count:
        points += f" at {domain.level_count} x values"
    return f"It has too many parameters ({count}) to be judged on {points}."


def evenly(count: int, most: int) -> Indices:
    """At most `most` places among `count`, from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


@np.errstate(all="ignore")
def select(
    outputs: Sequence[Output],
    also: Sequence[Model] = (),
    weighting: Weighting | None = None,
    intercept: bool = True,
) -> ModelSelection:
    """Rank the polynomials, the named curves and `also`, under the weights that suit them.

    A `weighting` that is given is kept. The cost is bounded: only a sample of the curves and of
    their rows is fitted.
    """
    outputs = [output for output in outputs if output.data.domain.count > 2]
    if not outputs:
        raise CurvefitError("There are too few points to choose a model.")
    weightings = [weighting] if weighting else weightings_for(outputs)
    outputs = [outputs[i] for i in evenly(len(outputs), _MOST_CURVES)]
    rows = [_sample(output, _MOST_ROWS // len(outputs)) for output in outputs]
    models = list(_candidates(outputs, rows, intercept))
    contest = _Contest(outputs, rows)
    found = contest.run(models, also, weightings)
    # A spike would choose the model that bends to it, and hide the scatter of the rest.
    calmer = contest.without_spikes(found)
    if sum(map(len, calmer)) < sum(map(len, rows)):
        found = _Contest(outputs, calmer).run(models, also, weightings)
    return found


def _sample(output: Output, most: int) -> Indices:
    """Places in order of x, so that the table's own order has no effect."""
    order = np.lexsort((output.y, output.data.domain.levels))
    return order[evenly(len(order), most)]


def _candidates(
    outputs: Sequence[Output], rows: Sequence[Indices], intercept: bool
) -> Iterator[Model]:
    fullest = max(outputs, key=lambda output: output.data.domain.level_count)
    yield from polynomials(fullest, intercept)
    if len(fullest.data.domain.x) > 1:
        return
    ys = [output.y[places] for output, places in zip(outputs, rows, strict=True)]
    # A curve is slowest to fit where it has no chance.
    turn, courses = np.median([_turning(y) for y in ys]), {"any"}
    if turn >= 0.25:
        courses.add("turning")
    if turn <= 0.75:
        courses |= {"one way", "rising" if sum(map(_trend, ys)) > 0 else "falling"}
    for kind, curve in CURVES.items():
        if curve.course in courses and not too_few_points(Model(kind), fullest):
            yield Model(kind)


def _trend(y: Array) -> float:
    return float(np.sign(y[len(y) // 2 :].mean() - y[: len(y) // 2].mean()))


def _turning(y: Array) -> float:
    """0 if y only rises or only falls, and 1 if it does both alike. A lone spike does not count."""
    if len(y) >= _POINTS_TO_SMOOTH:
        y = np.median([y[:-2], y[1:-1], y[2:]], axis=0)
    rise, fall = (y - np.minimum.accumulate(y)).max(), (np.maximum.accumulate(y) - y).max()
    return float(min(rise, fall) / (max(rise, fall) or 1.0))


class _Contest:
    """Fits of the same rows, each made once."""

    def __init__(self, outputs: Sequence[Output], rows: Sequence[Indices]) -> None:
        self._curves = list(zip(outputs, rows, strict=True))
        self._parts: dict[Weighting, list[Output]] = {}
        self._fits: dict[tuple[str, Weighting], list[Fit | CurvefitError]] = {}
        self._line = Model("polynomial", {"degree": 1})

    def run(
        self, models: Sequence[Model], also: Sequence[Model], weightings: Sequence[Weighting]
    ) -> ModelSelection:
        """The weights are chosen on the models that lead without any; then the model is."""
        weighting = weightings[0]
        ranking = self._ranking([*models, *also], weighting)
        if ranking and any(model.kind in _PEAKS for model in models):
            ranking = sorted(
                [*ranking, *self._more_peaks(ranking[0], weighting)], key=itemgetter(1)
            )
            ranking = sorted([*ranking, *self._baselines(ranking[0], weighting)], key=itemgetter(1))
        if len(weightings) > 1:
            # Several peaks are slow to fit, and their rivals differ only in a peak or a baseline.
            rivals = [model for model, _ in ranking[1:] if "peaks" not in model.options]
            contenders = [*(model for model, _ in ranking[:1]), *rivals]
            # Without weights the small readings have no say, so keep the usual curves in.
            usual = [m for m in models if m.kind in _USUAL]
            weighting = self._best_weighting([*contenders[:_LEADERS], *usual], weightings)
            finalists = [*contenders[:_FINALISTS], *usual, *also]
            if weighting != weightings[0]:
                ranking = self._ranking(finalists, weighting)
        if not ranking:
            raise CurvefitError("No model can be recommended for these points.")
        return ModelSelection(weighting, tuple(ranking))

    def without_spikes(self, found: ModelSelection) -> list[Indices]:
        """Each curve's rows, less a spike that one of the leading models shows."""
        leaders = [self._fitted(model, found.weighting) for model, _ in found.ranking[:_FINALISTS]]
        kept = []
        for (output, rows), *fits in zip(self._curves, *leaders, strict=True):
            if point := _spike_among([fit for fit in fits if isinstance(fit, Fit)]):
                same = (output.data.domain.x[0][rows] == point[0]) & (output.y[rows] == point[1])
                rows = np.delete(rows, same.argmax())
            kept.append(rows)
        return kept

    def _fitted(self, model: Model, weighting: Weighting) -> list[Fit | CurvefitError]:
        if weighting not in self._parts:
            self._parts[weighting] = [part_of(*curve, weighting) for curve in self._curves]
        if (key := (repr(model), weighting)) not in self._fits:
            checkpoint()
            spec = FitSpec(model, weighting)
            self._fits[key] = fit_outputs(self._parts[weighting], spec, rough=True)
        return self._fits[key]

    def _ranking(self, models: Sequence[Model], weighting: Weighting) -> list[_Scored]:
        scored = [(model, self._score(model, weighting)) for model in models]
        scored = list({repr(entry[0]): entry for entry in scored}.values())
        return sorted((entry for entry in scored if entry[1] < math.inf), key=itemgetter(1))

    def _more_peaks(self, best: _Scored, weighting: Weighting) -> Iterator[_Scored]:
        """Add a peak at a time, while the best fit leaves a pattern and another peak helps."""
        for count in range(2, _MOST_PEAKS + 1):
            models = [Model(kind, {"peaks": count}) for kind in _PEAKS]
            if too_few_points(models[0], self._parts[weighting][0]):
                return
            if not any(map(_leaves_pattern, self._fitted(best[0], weighting))):
                return
            scored = [(model, self._score(model, weighting)) for model in models]
            yield from scored
            before, best = best, min(best, *scored, key=itemgetter(1))
            if best is before and count > 2:
                return

    def _baselines(self, best: _Scored, weighting: Weighting) -> Iterator[_Scored]:
        """Bend the baseline of peaks that leave a pattern. One of them may have stood in for it."""
        model = best[0]
        if model.kind not in _PEAKS or not any(
            map(_leaves_pattern, self._fitted(model, weighting))
        ):
            return
        # The model may say Auto, so the number comes from its fits.
        fits = [fit for fit in self._fitted(model, weighting) if isinstance(fit, Fit)]
        count = max((fit.solution.peaks or 1 for fit in fits), default=1)
        for baseline in ("linear", "quadratic", "cubic"):
            for peaks in range(max(1, count - 1), count + 1):
                other = Model(model.kind, {"peaks": peaks, "baseline": baseline})
                if not too_few_points(other, self._parts[weighting][0]):
                    yield other, self._score(other, weighting)

    def _best_weighting(
        self, models: Sequence[Model], weightings: Sequence[Weighting]
    ) -> Weighting:
        def score(weighting: Weighting, blanks: bool) -> float:
            scores = []
            for model in models:
                unusual = ("y" if model.kind in BASES else "x") in weighting.kind
                extra = _UNUSUAL_WEIGHTS if unusual else 0
                scores.append(self._score(model, weighting, blanks) + extra)
            return min(scores, default=math.inf) + _WEIGHT_HANDICAPS.get(weighting.kind, 0)

        # 1/x weights leave the blanks out, so they meet the best of the others without them.
        by_x = [each for each in weightings if "x" in each.kind]
        others = [each for each in weightings if each not in by_x]
        best = min(others, key=lambda each: score(each, blanks=True))
        best = min([best, *by_x], key=lambda each: score(each, blanks=False))
        # Scatter that grows is usually in proportion, so a half-way weighting must clearly win.
        for squared in weightings:
            if squared.kind == f"{best.kind}^2":
                blanks = best not in by_x
                return (
                    best if score(best, blanks) < score(squared, blanks) - CLEAR_LEAD else squared
                )
        return best

    def _score(self, model: Model, weighting: Weighting, blanks: bool = True) -> float:
        fits, total, sound = self._fitted(model, weighting), 0.0, []
        for fit, line in zip(fits, self._fitted(self._line, Weighting()), strict=True):
            if isinstance(fit, Fit) and (misfit := _misfit(fit, blanks)) < math.inf:
                doubted = any(notice.code in DOUBTS for notice in fit.notices)
                total += misfit + (_UNSOUND if doubted else 0)
                if not doubted:
                    sound.append(fit)
            elif isinstance(line, Fit) and (misfit := _misfit(line, blanks)) < math.inf:
                total += misfit + _UNSOUND  # one dead curve must not veto the others' model
        if 2 * len(sound) < len(fits):
            return math.inf
        # Chance differences grow as the root of the number of curves.
        return total + max(map(_handicap, sound)) * math.sqrt(len(fits))


def _spike_among(fits: Sequence[Fit]) -> tuple[float, float] | None:
    """The x and y of a point without which one of these fits, the best first, beats them all."""
    if not fits:
        return None
    # The best may have won by bending through the spike, or by being too stiff to show it.
    point, least = None, log_gcv(fits[0])[0]
    for fit in fits:
        if fit.dof < _DOF_TO_SPARE_A_POINT or (fit is not fits[0] and not len(suspects(fit))):
            continue
        if (spike := lone_spike(fit)) and (left := log_gcv(spike.others)[0]) < least:
            point, least = (float(fit.domain.x[0][spike.place]), float(fit.y[spike.place])), left
    return point


def _leaves_pattern(fit: Fit | CurvefitError) -> bool:
    try:
        return isinstance(fit, Fit) and runs(fit).p < 0.01
    except CurvefitError:
        return False


def _misfit(fit: Fit, blanks: bool) -> float:
    rows = fit.n if blanks or len(fit.domain.x) > 1 else np.count_nonzero(fit.domain.x[0])
    if fit.dof > 0 and is_exact(fit):
        return -1e4 * rows  # far below any true score, so that the handicaps alone decide
    if fit.dof == 1 and fit.solution.degree == 1:
        return 0.0  # three points: a line is all that can be offered
    return rows * log_gcv(fit)[0 if blanks else 1]


def _handicap(fit: Fit) -> float:
    model = fit.spec.model
    # Picking one named curve among many, or one weighting, uses up a point as a parameter does.
    spare = fit.dof - (model.kind in CURVES) - (fit.spec.weighting.kind != "none")
    handicap = _PER_PARAMETER * fit.solution.parameter_count + _FEW_TO_SPARE / max(spare, 1)
    if model.kind != "polynomial" or (fit.solution.degree or 0) > 2:
        handicap += _NOT_A_LINE_OR_QUADRATIC
    return handicap + (CURVES[model.kind].handicap if model.kind in CURVES else 0)
