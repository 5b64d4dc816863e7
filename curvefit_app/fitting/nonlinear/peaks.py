"""One or several peaks on a baseline: their equation, their order and their starts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from curvefit_app.arrays import Array, blocks
from curvefit_app.fitting.formula import special, substitute
from curvefit_app.fitting.nonlinear.form import Form, Quantity, Values
from curvefit_app.fitting.nonlinear.problem import UNBOUNDED, Problem, States
from curvefit_app.fitting.nonlinear.search import Guesses, Survey, leaders, sift
from curvefit_app.fitting.spec import Option, Value

_BASELINES = {"constant": "baseline", "linear": "baseline + slope*{x}", "none": ""}
_BASELINE_MEANINGS = {
    "constant": {"baseline": "level of the baseline"},
    "linear": {"baseline": "level of the baseline at x = 0", "slope": "slope of the baseline"},
    "none": {},
}
OPTIONS = (
    Option("peaks", "Peaks", "How many peaks to fit.", int, 1, 1, 12),
    Option(
        "baseline", "Baseline", "What the peaks stand on.", str, "constant", choices=(*_BASELINES,)
    ),
)


@dataclass(frozen=True, eq=False)
class Peak:
    """A peak shape. In its texts, # stands for the peak's number."""

    term: str
    meanings: Mapping[str, str]  # its size, its centre, then its widths
    widths: Mapping[str, float]  # for a half width at half height of 1
    outline: Callable[[Array], Array]  # roughly its shape, in the square of that distance
    derived: tuple[Quantity, ...]

    def form(self, options: Mapping[str, Value]) -> Form:
        return _form(self, int(options["peaks"] or 1), str(options["baseline"]))


_HEIGHT = {"height": "height of peak # above the baseline", "centre": "position of peak #"}
_FWHM, _AREA = "full width of peak # at half its height", "area of peak #"

GAUSSIAN = Peak(
    "height#*exp(-0.5*((x - centre#)/sigma#)^2)",
    _HEIGHT | {"sigma": "standard deviation of peak #"},
    {"sigma": 0.85},
    lambda square: np.exp2(-np.minimum(square, 60)),
    (
        Quantity("FWHM#", _FWHM, "sqrt(8*ln(2))*abs(sigma#)"),
        Quantity("area#", _AREA, "sqrt(2*pi)*height#*abs(sigma#)"),
    ),
)
LORENTZIAN = Peak(
    "height#/(1 + ((x - centre#)/gamma#)^2)",
    _HEIGHT | {"gamma": "half width of peak # at half its height"},
    {"gamma": 1.0},
    lambda square: 1 / (1 + square),
    (
        Quantity("FWHM#", _FWHM, "2*abs(gamma#)"),
        Quantity("area#", _AREA, "pi*height#*abs(gamma#)"),
    ),
)
VOIGT = Peak(
    "area#*voigt(x - centre#, sigma#, gamma#)",
    {
        "area": _AREA,
        "centre": _HEIGHT["centre"],
        "sigma": "standard deviation of the Gaussian part of peak #",
        "gamma": "half width of the Lorentzian part of peak #",
    },
    {"sigma": 0.55, "gamma": 0.55},
    lambda square: 1 / (1 + 0.414 * square) ** 2,
    (
        # There is no closed form. A Newton step from the true half width has its exact gradient.
        Quantity(
            "FWHM#",
            _FWHM,
            "2*(half# - (voigt(half#, sigma#, gamma#) - voigt(0, sigma#, gamma#)/2)/steep#)",
        ),
        Quantity("height#", _HEIGHT["height"], "area#*voigt(0, sigma#, gamma#)"),
    ),
)


@cache
def _form(peak: Peak, count: int, baseline: str) -> Form:
    tags = [str(i + 1) for i in range(count)] if count > 1 else [""]

    def told(meaning: str, tag: str) -> str:
        return meaning.replace("peak #", f"peak {tag}" if tag else "the peak")

    terms = [peak.term.replace("#", tag) for tag in tags]
    meanings = {name + t: told(text, t) for t in tags for name, text in peak.meanings.items()}
    first_width, *other_widths = peak.widths
    return Form(
        " + ".join(filter(None, [*terms, _BASELINES[baseline]])),
        meanings | _BASELINE_MEANINGS[baseline],
        partial(_guess, peak, tags),
        scales=tuple(first_width + tag for tag in tags),
        derived=tuple(
            Quantity(q.name.replace("#", tag), told(q.meaning, tag), q.formula.replace("#", tag))
            for tag in tags
            for q in peak.derived
        ),
        moved={"baseline": "baseline - slope*x0"} if baseline == "linear" else {},
        conventional=partial(_in_order, peak, tags),
        helpers=partial(_voigt_half_widths, tags) if peak is VOIGT else None,
        floors={name + tag: 0.0 for tag in tags for name in other_widths},
        sample=400 + 100 * count,
    )


def _in_order(peak: Peak, tags: list[str], values: Values) -> Values:
    """Peaks from left to right, with positive widths."""
    order = sorted(tags, key=lambda tag: values["centre" + tag])
    return {
        name + new: abs(values[name + old]) if name in peak.widths else values[name + old]
        for new, old in zip(tags, order, strict=True)
        for name in peak.meanings
    }


def _voigt_half_widths(tags: list[str], values: Values) -> Values:
    found: dict[str, float] = {}
    for tag in tags:
        widths = np.abs([values["sigma" + tag], values["gamma" + tag]])
        half = np.hypot(1.2 * widths[0], widths[1])
        for _ in range(6):
            steep = special.voigt_slope(0, half, *widths)
            half -= (special.voigt(half, *widths) - special.voigt(0, *widths) / 2) / steep
        found |= {"half" + tag: float(half), "steep" + tag: float(steep)}
    return found


def _guess(peak: Peak, tags: list[str], survey: Survey) -> Guesses:
    """Add peaks one at a time, then see whether any would do better somewhere else."""
    problem = survey.problem
    placer = _Placer(peak, tags, problem)
    order = sorted(tags, key=lambda tag: tag not in placer.steered)
    placed: Values = {}
    for count, tag in enumerate(order):
        part, states = placer.add(order[:count], placed, tag)
        placed = part.values(states)
    for _ in range(len(tags) - 1):
        if (weakest := placer.most_doubtful(states)) is None:
            break
        _, again = placer.add([tag for tag in tags if tag != weakest], placed, weakest)
        if again.cost[0] > 0.99 * states.cost[0]:
            break
        states, placed = again, problem.values(again)
    return dict(zip(problem.model.nonlinear, leaders(states, 3).T, strict=True))


class _Placer:
    """Finds the place for one more peak."""

    def __init__(self, peak: Peak, tags: list[str], problem: Problem) -> None:
        self.peak, self.tags, self.problem = peak, tags, problem
        self.size = next(iter(peak.meanings))
        given = {*problem.constants, *problem.bounds}
        self.steered = {tag for tag in tags if "centre" + tag in given}
        self.centres, self.halves = _trial_peaks(problem.rows.levels, problem.rows.span)
        self.outlines = self._outlines(self.centres, self.halves)

    def add(self, others: list[str], values: Values, tag: str) -> tuple[Problem, States]:
        """The best fits of the peaks `others`, which start at `values`, and one more."""
        guesses = [
            {**values, **self._shaped(tag, centre, half)}
            for centre, half in self._openings(self._only(others), values, tag)
        ]
        for other in others:  # what looks like one peak may be two
            centre, half = values["centre" + other], self._half_width(other, values)
            for side in (0.5, -0.5)[: 1 + bool(self.steered)]:
                left = self._shaped(other, centre - side * half, 0.7 * half)
                right = self._shaped(tag, centre + side * half, 0.7 * half)
                guesses.append({**values, **left, **right})
        problem = self._only([*others, tag])
        theta = np.concatenate([problem.starts(guess) for guess in guesses])
        last = len(others) + 1 == len(self.tags)
        return problem, sift(problem, theta, 8, 15 if last else 5)

    def most_doubtful(self, states: States) -> str | None:
        """The peak that the fit would miss least, if the residuals still show a shape."""
        problem = self.problem
        values = problem.values(states)
        residual = problem.rows.y - problem.curve(values).values(problem.rows.x)
        residual *= np.sqrt(problem.rows.weights) / problem.unit
        if residual[1:] @ residual[:-1] < residual @ residual / np.sqrt(len(residual)):
            return None
        losses = {}
        for tag in self.tags:
            rest = self._only([other for other in self.tags if other != tag])
            losses[tag] = rest.costs(rest.starts(values))[0]
        return min(losses, key=losses.__getitem__)

    def _only(self, tags: list[str]) -> Problem:
        absent = {self.size + tag: 0.0 for tag in self.tags if tag not in tags}
        return replace(self.problem, tree=substitute(self.problem.tree, absent))

    def _shaped(self, tag: str, centre: float, half: float) -> Values:
        widths = {name + tag: half * share for name, share in self.peak.widths.items()}
        return {"centre" + tag: centre, **widths}

    def _half_width(self, tag: str, values: Values) -> float:
        shares = self.peak.widths
        return sum(abs(values[name + tag]) for name in shares) / sum(shares.values())

    def _outlines(self, centres: Array, halves: Array) -> Array:
        rows = self.problem.rows
        outlines = np.empty((len(centres), len(rows)))
        for part in blocks(len(centres), 64):
            distance = (rows.x[0] - centres[part, None]) / halves[part, None]
            outlines[part] = self.peak.outline(distance * distance) * np.sqrt(rows.weights)
        return outlines

    def _openings(self, rest: Problem, values: Values, tag: str) -> list[tuple[float, float]]:
        """The trial peaks that best explain what the fit of the rest leaves over."""
        rows, root_weights = rest.rows, np.sqrt(rest.rows.weights)
        centres, halves, outlines = self.centres, self.halves, self.outlines
        if tag in self.steered:
            fixed = rest.constants.get("centre" + tag)
            limits = rest.bounds["centre" + tag] if fixed is None else (fixed, fixed)
            centres, halves = np.unique([centres.clip(*limits), halves], axis=1)
            outlines = self._outlines(centres, halves)
        curve = rest.curve(rest.values(rest.at(rest.starts(values))))
        residual = np.nan_to_num((rows.y - curve.values(rows.x)) * root_weights / rest.unit)
        # What the others could absorb by changing a little is no evidence for a new peak.
        taken, _ = np.linalg.qr(np.nan_to_num(curve.gradient(rows.x) * root_weights).T)
        whole = np.einsum("ij,ij->i", outlines, outlines)
        novel = whole - ((outlines @ taken) ** 2).sum(axis=1)
        match = outlines @ (residual - taken @ (residual @ taken))
        scores = np.nan_to_num(match / np.sqrt(novel + 1e-6 * whole))
        low, high = rest.bounds.get(self.size + tag, UNBOUNDED)
        size = rest.constants.get(self.size + tag, 0)
        allowed = [s for s, ok in ((1, high > 0 <= size), (-1, low < 0 >= size)) if ok] or [1]
        openings = []
        for sign in allowed:
            left = sign * scores
            for _ in range(2 if sign * scores[np.abs(scores).argmax()] > 0 else 1):
                best = left.argmax()
                openings.append((float(centres[best]), float(halves[best])))
                near = np.abs(centres - centres[best]) < np.maximum(halves, halves[best])
                left = np.where(near & (np.abs(np.log(halves / halves[best])) < 1), -np.inf, left)
        return openings


def _trial_peaks(levels: Array, span: float) -> tuple[Array, Array]:
    """Centres and half widths that cover every size, from the spacing of x to its span."""
    centres = [levels[0] + span * np.linspace(0, 1, 9)]
    halves = [np.full(9, span / 8)]
    stride = 1
    while stride < 2 * len(levels) - 2:
        places = np.arange(0, len(levels), stride)
        below, above = (levels[(places + s).clip(0, len(levels) - 1)] for s in (-stride, stride))
        centres.append(levels[places])
        halves.append((above - below) / 2)
        stride *= 2
    return np.concatenate(centres), np.concatenate(halves)
