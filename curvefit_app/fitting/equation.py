"""The equation, with as many digits as a retyped copy needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np

from curvefit_app.arrays import Array, Inputs
from curvefit_app.fitting.formula import Node, evaluate, substitute
from curvefit_app.fitting.solution import Template, input_names

_DIGITS = range(4, 8), range(8, 16)  # most equations need no second round


@dataclass(frozen=True)
class Probe:
    """Points along the curve, and how far a copy may stray from it at each."""

    x: Inputs
    y: Array
    allowed: Array
    span: float


def _inputs(probe: Probe) -> dict[str, Array]:
    return dict(zip(input_names(len(probe.x)), probe.x, strict=True))


def _round(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def rounded(templates: Iterable[Template], probe: Probe) -> Node | None:
    """The first template that some number of digits makes good enough, or else the closest."""
    tried = []
    for template, digits in ((t, digits) for t in templates for digits in _DIGITS):
        # One row for each number of digits, so that a single evaluation tries them all.
        table = np.array([[_round(value, n) for n in digits] for value in template.values.values()])
        columns = dict(zip(template.values, table[..., None], strict=True))
        copies = evaluate(template.tree, columns | _inputs(probe)) + np.zeros((len(digits), 1))
        strays = np.fmin((np.abs(copies - probe.y) / probe.allowed).max(axis=1), np.inf)
        good = strays <= 1
        row = int(good.argmax() if good.any() else strays.argmin())
        values = {name: float(column[row, 0]) for name, column in columns.items()}
        if good.any():
            return substitute(template.tree, values)
        tried.append((_stray(copies[row], probe), Template(template.tree, values)))
    return _closest(tried, probe)


def rounded_sum(coefficients: Array, terms: Array, probe: Probe) -> list[float]:
    """For a sum of terms with no formula, given their values at the probe, one row a term."""
    if len(terms) == len(coefficients):
        for digits in chain(*_DIGITS):
            short = [_round(value, digits) for value in coefficients]
            if (np.abs(short @ terms - probe.y) <= probe.allowed).all():
                return short
    return [float(value) for value in coefficients]


def exact(templates: Iterable[Template], probe: Probe) -> Node | None:
    """With every digit: the first template that loses nothing to rounding, or else the closest."""
    tried = []
    for template in templates:
        copy = evaluate(template.tree, {**template.values, **_inputs(probe)})
        stray = _stray(copy, probe)
        tried.append((stray, template))
        if stray <= 1e-10 * probe.span:
            break
    return _closest(tried, probe)


def _stray(copy: Array, probe: Probe) -> float:
    return float(np.fmin(np.abs(copy - probe.y).max(), np.inf))


def _closest(tried: list[tuple[float, Template]], probe: Probe) -> Node | None:
    """None if even that is visibly wrong, as when a power of x overflows."""
    visible = 1e-2 * probe.span + 1e-12 * np.abs(probe.y).max()
    stray, best = min(tried, key=lambda pair: pair[0], default=(np.inf, None))
    return substitute(best.tree, best.values) if best and stray <= visible else None
