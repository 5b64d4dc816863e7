"""One or several peaks on a baseline: their equation and their conventional order."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated, Any, Literal

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.fitting.formula import special
from curvefit_app.fitting.nonlinear.definition import CurveDefinition, Quantity, ValueStack
from curvefit_app.fitting.nonlinear.starts.peaks import Outline, guess_peaks
from curvefit_app.fitting.spec import Value
from curvefit_app.setting import Record, Setting, declared

_BASELINES = {"constant": "baseline", "linear": "baseline + slope*{x}", "none": ""}
_BASELINE_MEANINGS = {
    "constant": {"baseline": "level of the baseline"},
    "linear": {"baseline": "level of the baseline at x = 0", "slope": "slope of the baseline"},
    "none": {},
}


class _PeakOptions(Record, frozen=True):
    peaks: Annotated[int, Setting("Peaks", "How many peaks to fit.", low=1, high=12)] = 1
    baseline: Annotated[
        Literal["constant", "linear", "none"], Setting("Baseline", "What the peaks stand on.")
    ] = "constant"


OPTIONS = declared(_PeakOptions)


@dataclass(frozen=True, eq=False)
class Peak:
    """A peak shape. In its texts, # stands for the peak's number."""

    term: str
    meanings: Mapping[str, str]
    outline: Outline
    derived: tuple[Quantity, ...]

    def define(self, options: Mapping[str, Value]) -> CurveDefinition:
        return _definition(self, int(options["peaks"] or 1), str(options["baseline"]))


_HEIGHT = {"height": "height of peak # above the baseline", "centre": "position of peak #"}
_FWHM, _AREA = "full width of peak # at half its height", "area of peak #"

GAUSSIAN = Peak(
    "height#*exp(-0.5*((x - centre#)/sigma#)^2)",
    _HEIGHT | {"sigma": "standard deviation of peak #"},
    Outline("height", {"sigma": 0.85}, lambda square: np.exp2(-np.minimum(square, 60))),
    (
        Quantity("FWHM#", _FWHM, "sqrt(8*ln(2))*abs(sigma#)"),
        Quantity("area#", _AREA, "sqrt(2*pi)*height#*abs(sigma#)"),
    ),
)
LORENTZIAN = Peak(
    "height#/(1 + ((x - centre#)/gamma#)^2)",
    _HEIGHT | {"gamma": "half width of peak # at half its height"},
    Outline("height", {"gamma": 1.0}, lambda square: 1 / (1 + square)),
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
)


@cache
def _definition(peak: Peak, count: int, baseline: str) -> CurveDefinition:
    tags = [str(i + 1) for i in range(count)] if count > 1 else [""]

    def told(meaning: str, tag: str) -> str:
        return meaning.replace("peak #", f"peak {tag}" if tag else "the peak")

    def each(*names: str) -> tuple[str, ...]:
        return tuple(name + tag for tag in tags for name in names)

    terms = [peak.term.replace("#", tag) for tag in tags]
    meanings = {name + t: told(text, t) for t in tags for name, text in peak.meanings.items()}
    first_width, *other_widths = peak.outline.widths
    return CurveDefinition(
        " + ".join(filter(None, [*terms, _BASELINES[baseline]])),
        meanings | _BASELINE_MEANINGS[baseline],
        guess=partial(guess_peaks, peak.outline, tags),
        scales=tuple(first_width + tag for tag in tags),
        derived=tuple(
            Quantity(q.name.replace("#", tag), told(q.meaning, tag), q.formula.replace("#", tag))
            for tag in tags
            for q in peak.derived
        ),
        moved={"baseline": "baseline - slope*_x0"} if baseline == "linear" else {},
        conventional=partial(_in_order, peak, tags),
        helpers=partial(_voigt_half_widths, tags) if peak is VOIGT else None,
        floors={name + tag: 0.0 for tag in tags for name in other_widths},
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


def _in_order(peak: Peak, tags: list[str], values: ValueStack) -> ValueStack:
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
