"""Rounding an equation's numbers to the fewest digits that still reproduce the curve."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np

from curvefit_app.arrays import Array, Inputs
from curvefit_app.fitting.formula import Node, evaluate, substitute
from curvefit_app.fitting.solution import Template, input_names

_DIGITS = range(4, 8), range(8, 16)  # tried in two batches; the first usually does


@dataclass(frozen=True)
class Probe:
    """Points along the fitted curve, and the error allowed in a rounded equation at each."""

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
        errors = np.fmin((np.abs(copies - probe.y) / probe.allowed).max(axis=1), np.inf)
        good = errors <= 1
        row = int(good.argmax() if good.any() else errors.argmin())
        values = {name: float(column[row, 0]) for name, column in columns.items()}
        if good.any():
            return substitute(template.tree, values)
        tried.append((_largest_error(copies[row], probe), Template(template.tree, values)))
    return _closest(tried, probe)


def rounded_sum(coefficients: Array, terms: Array, probe: Probe) -> list[float]:
    """Rounded coefficients for terms that are Python functions. `terms` holds their values."""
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
        error = _largest_error(copy, probe)
        tried.append((error, template))
        if error <= 1e-10 * probe.span:
            break
    return _closest(tried, probe)


def _largest_error(copy: Array, probe: Probe) -> float:
    return float(np.fmin(np.abs(copy - probe.y).max(), np.inf))


def _closest(tried: list[tuple[float, Template]], probe: Probe) -> Node | None:
    """The template with the least error; None if that is visible, as when a power overflows."""
    visible = 1e-2 * probe.span + 1e-12 * np.abs(probe.y).max()
    error, best = min(tried, key=lambda pair: pair[0], default=(np.inf, None))
    return substitute(best.tree, best.values) if best and error <= visible else None
