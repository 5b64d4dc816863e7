"""One or several peaks on a baseline: their equation and their conventional order."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from math import comb
from typing import Annotated, Any, Literal

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.fitting.formula import special
from curvefit_app.fitting.nonlinear.definition import (
    CurveDefinition,
    Limits,
    NamedCurve,
    Quantity,
    ValueStack,
)
from curvefit_app.fitting.nonlinear.peaks.search import Outline, PeakSearch
from curvefit_app.fitting.nonlinear.solver.variable_projection import SeparableProblem
from curvefit_app.fitting.nonlinear.starts import first
from curvefit_app.fitting.nonlinear.starts.search import Guesses, SearchData, leaders
from curvefit_app.fitting.spec import Value
from curvefit_app.setting import Record, Setting, declared

MOST_PEAKS = 12

_BASELINE_SIZES = {"none": 0, "constant": 1, "linear": 2, "quadratic": 3, "cubic": 4}
_BASELINE_TERMS = {
    "baseline": ("baseline", "level of the baseline at x = 0"),
    "slope": ("slope*{x}", "slope of the baseline at x = 0"),
    "quadratic": ("quadratic*{x}^2", "the baseline's coefficient of x²"),
    "cubic": ("cubic*{x}^3", "the baseline's coefficient of x³"),
}


class _PeakOptions(Record, frozen=True):
    peaks: Annotated[
        int | Literal["auto"], Setting("Peaks", "How many peaks to fit.", low=1, high=MOST_PEAKS)
    ] = 1
    baseline: Annotated[
        Literal["constant", "linear", "quadratic", "cubic", "none"],
        Setting("Baseline", "What the peaks stand on."),
    ] = "constant"


_OPTIONS = declared(_PeakOptions)


def tags_of(count: int) -> list[str]:
    """What follows the names of each peak's parameters. A lone peak has no number."""
    return [""] if count == 1 else [str(i + 1) for i in range(count)]


@dataclass(frozen=True, eq=False)
class PeakShape:
    """In its texts, # stands for the peak's number."""

    term: str
    meanings: Mapping[str, str]
    outline: Outline
    derived: tuple[Quantity, ...]
    limits: Limits = field(default_factory=dict)

    def __call__(self, options: Mapping[str, Value]) -> CurveDefinition:
        """An automatic number of peaks counts as one, until there are data to count them in."""
        count = options["peaks"]
        return self.defined(count if isinstance(count, int) else 1, str(options["baseline"]))

    def defined(self, count: int, baseline: str) -> CurveDefinition:
        return _definition(self, count, baseline)

    def tag_in(self, parameter: str) -> str | None:
        """The number of the peak that a parameter belongs to; None if it is the baseline's."""
        name = parameter.rstrip("0123456789")
        return parameter.removeprefix(name) if name in self.meanings else None


_HEIGHT = {"height": "height of peak # above the baseline", "centre": "position of peak #"}
_FWHM, _AREA = "full width of peak # at half its height", "area of peak #"

GAUSSIAN = PeakShape(
    "height#*exp(-0.5*((x - centre#)/sigma#)^2)",
    _HEIGHT | {"sigma": "standard deviation of peak #"},
    Outline("height", {"sigma": 0.85}, lambda square: np.exp2(-np.minimum(square, 60))),
    (
        Quantity("FWHM#", _FWHM, "sqrt(8*ln(2))*abs(sigma#)"),
        Quantity("area#", _AREA, "sqrt(2*pi)*height#*abs(sigma#)"),
    ),
)
LORENTZIAN = PeakShape(
    "height#/(1 + ((x - centre#)/gamma#)^2)",
    _HEIGHT | {"gamma": "half width of peak # at half its height"},
    Outline("height", {"gamma": 1.0}, lambda square: 1 / (1 + square)),
    (
        Quantity("FWHM#", _FWHM, "2*abs(gamma#)"),
        Quantity("area#", _AREA, "pi*height#*abs(gamma#)"),
    ),
)
VOIGT = PeakShape(
    "area#*voigt(x - centre#, sigma#, gamma#)",
    {
        "area": _AREA,
        "centre": _HEIGHT["centre"],
        "sigma": "standard deviation of the Gaussian part of peak #",
        "gamma": "half width of the Lorentzian part of peak #",
    },
    Outline("area", {"sigma": 0.55, "gamma": 0.55}, lambda square: 1 / (1 + 0.414 * square) ** 2),
    (
        # There is no closed form. A Newton step from the true half width has its exact gradient.
        Quantity(
            "FWHM#",
            _FWHM,
            "2*(half# - (voigt(half#, sigma#, gamma#) - voigt(0, sigma#, gamma#)/2)/steep#)",
        ),
        Quantity("height#", _HEIGHT["height"], "area#*voigt(0, sigma#, gamma#)"),
    ),
    {"gamma": (0, np.inf)},
)
PSEUDO_VOIGT = PeakShape(
    "height#*(eta#/(1 + 4*((x - centre#)/FWHM#)^2)"
    " + (1 - eta#)*exp(-4*ln(2)*((x - centre#)/FWHM#)^2))",
    _HEIGHT | {"FWHM": _FWHM, "eta": "Lorentzian share of the height of peak #"},
    Outline("height", {"FWHM": 2.0}, VOIGT.outline.shape, {"eta": 0.5}),
    (Quantity("area#", _AREA, "height#*abs(FWHM#)*(eta#*pi + (1 - eta#)*sqrt(pi/ln(2)))/2"),),
    {"eta": (0, 1)},
)

PEAKS = {
    "gaussian": NamedCurve(
        "Gaussian peaks",
        "Bell-shaped peaks, as in chromatography.",
        GAUSSIAN,
        (1, 0.5, 0.12, 0),
        _OPTIONS,
        course="turning",
    ),
    "lorentzian": NamedCurve(
        "Lorentzian peaks",
        "Sharp peaks with long tails, as in NMR and Raman spectra.",
        LORENTZIAN,
        (1, 0.5, 0.07, 0),
        _OPTIONS,
        course="turning",
        handicap=1,
    ),
    "voigt": NamedCurve(
        "Voigt peaks",
        "Peaks with both Gaussian and Lorentzian broadening, as in diffraction.",
        VOIGT,
        (1, 0.5, 0.07, 0.05, 0),
        _OPTIONS,
        course=None,  # slow, and seldom told from the two shapes that it lies between
    ),
    "pseudo-voigt": NamedCurve(
        "Pseudo-Voigt peaks",
        "A mix of a Gaussian and a Lorentzian of one width, as in diffraction and XPS.",
        PSEUDO_VOIGT,
        (1, 0.5, 0.2, 0.5, 0),
        _OPTIONS,
        course=None,
    ),
}
SHAPES = {kind: curve.shape for kind, curve in PEAKS.items() if isinstance(curve.shape, PeakShape)}


@cache
def _definition(peak: PeakShape, count: int, baseline: str) -> CurveDefinition:
    tags, background = tags_of(count), list(_BASELINE_TERMS)[: _BASELINE_SIZES[baseline]]

    def told(meaning: str, tag: str) -> str:
        return meaning.replace("peak #", f"peak {tag}" if tag else "the peak")

    def each(*names: str) -> tuple[str, ...]:
        return tuple(name + tag for tag in tags for name in names)

    terms = [peak.term.replace("#", tag) for tag in tags]
    meanings = {name + t: told(text, t) for t in tags for name, text in peak.meanings.items()}
    meanings |= {name: _BASELINE_TERMS[name][1] for name in background}
    if background:  # the last term is the same at every x
        meanings[background[-1]] = meanings[background[-1]].removesuffix(" at x = 0")
    first_width = next(iter(peak.outline.widths))
    return CurveDefinition(
        " + ".join([*terms, *(_BASELINE_TERMS[name][0] for name in background)]),
        meanings,
        guess=partial(_guess, peak.outline, tags),
        first=partial(_first, peak.outline, len(background) or 1) if count == 1 else None,
        sharp={"centre": f"({' + '.join(peak.outline.widths)})/4"},
        background=len(background) or 1,
        scales=tuple(first_width + tag for tag in tags),
        derived=tuple(
            Quantity(q.name.replace("#", tag), told(q.meaning, tag), q.formula.replace("#", tag))
            for tag in tags
            for q in peak.derived
        ),
        moved=_about_zero(background),
        conventional=partial(_in_order, peak, tags),
        helpers=partial(_voigt_half_widths, tags) if peak is VOIGT else None,
        limits={name + tag: ends for tag in tags for name, ends in peak.limits.items()},
        peaks=count,
        sought={peak.outline.size + tag: "centre" + tag for tag in tags},
        sample=400 + 100 * count,
        answers=each("centre", "area", "FWHM"),
        units={
            "x": each("centre", "FWHM", *peak.outline.widths),
            "y": (*each("height"), "baseline"),
            "x·y": each("area"),
            "y/x": ("slope",),
        },
    )


def _first(outline: Outline, baseline_terms: int, problem: SeparableProblem) -> Guesses:
    return outline.starts("", *first.peak(problem, baseline_terms))


def _guess(outline: Outline, tags: list[str], data: SearchData) -> Guesses:
    found = leaders(PeakSearch(outline, tags, data.problem).best(), 3)
    return dict(zip(data.problem.model.nonlinear, found.theta.T, strict=True))


def _about_zero(names: list[str]) -> dict[str, str]:
    """A polynomial's coefficients in x, from those in x − _x0, by the binomial theorem."""
    return {
        name: name
        + "".join(
            f" + {comb(k, i)}*{names[k]}" + "*(-_x0)" * (k - i) for k in range(i + 1, len(names))
        )
        for i, name in enumerate(names[:-1])
    }


def _in_order(peak: PeakShape, tags: list[str], values: ValueStack) -> ValueStack:
    """Peaks from left to right, with positive widths."""
    order = np.argsort([values["centre" + tag] for tag in tags], axis=0, kind="stable")
    found = {}
    for name in peak.meanings:
        rows = np.take_along_axis(np.array([values[name + tag] for tag in tags]), order, axis=0)
        for tag, row in zip(tags, rows, strict=True):
            found[name + tag] = np.abs(row) if name in peak.outline.widths else row
    return found


def _voigt_half_widths(tags: list[str], values: Mapping[str, Any]) -> ValueStack:
    found: dict[str, Array] = {}
    for tag in tags:
        widths = np.abs(values["sigma" + tag]), np.abs(values["gamma" + tag])
        half = np.hypot(1.2 * widths[0], widths[1])
        for _ in range(6):
            steep = special.voigt_slopes(half, *widths)[0]
            half -= (special.voigt(half, *widths) - special.voigt(0, *widths) / 2) / steep
        found |= {"half" + tag: half, "steep" + tag: steep}
    return found
