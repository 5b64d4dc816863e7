"""The equation as it stands beside the plot: short, and with no number that means nothing."""

import re

from curvefit_app.errors import listing
from curvefit_app.fitting.answers import lab_names
from curvefit_app.fitting.catalogue import MODELS, options_of
from curvefit_app.fitting.formula import Node, render, substitute
from curvefit_app.fitting.result import Fit

_LONGEST_NAME = 12  # characters
_DIGITS = 4
_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"  # Hebrew, Arabic and their neighbours
_PHRASE = re.compile(rf"{_LETTER}+(?:[ _'\"-]+{_LETTER}+)*")
_MARK = "\u200e"  # invisible, and counts as a left-to-right letter


def undetermined_in(fit: Fit) -> dict[str, str]:
    """The coefficients that the data leave open, each with its name in lab words.

    A nonlinear fit is profiled for this, which can be slow.
    """
    if not fit.estimation.profiler:
        return {}
    loose = {estimate.name for estimate in fit.estimates if not estimate.determined}
    labels = {each.name: each.label for each in lab_names(fit)}
    return {name: labels[name] for name in fit.solution.names if name in loose}


def undetermined_note(fit: Fit) -> str:
    loose = undetermined_in(fit)
    return f"not determined: {listing(list(loose.values()), 6)}" if loose else ""


def tree_to_read(fit: Fit) -> Node | None:
    """The rounded equation, in which an undetermined value stands as its name."""
    if not (loose := undetermined_in(fit)):
        return fit.rounded_tree
    if (template := next(iter(fit.solution.templates()), None)) is None:
        return None
    known = {name: value for name, value in template.values.items() if name not in loose}
    return substitute(template.tree, {n: float(f"{v:.{_DIGITS}g}") for n, v in known.items()})


def short_equation(fit: Fit) -> str:
    """In x and y if the columns' names are long. An undetermined value stands as its name."""
    if (count := fit.solution.peaks or 0) > 1:  # the table of peaks has the numbers
        model = fit.spec.model
        baseline = options_of(model)["baseline"]
        under = "" if baseline == "none" else f" + a {baseline} baseline"
        return f"y = {count} {MODELS[model.kind].label}{under}"
    if (tree := tree_to_read(fit)) is None:
        return fit.equation
    inputs, y = fit.domain.label_of, fit.y_label
    if len(inputs) == 1 and (len(y) > _LONGEST_NAME or _is_awkward(fit.domain.labels[0])):
        inputs, y = {}, "y"
    elif y.replace(".", "", 1).isdecimal():  # a wavelength, as in “450 = 0.3 + …”
        y = "y"
    return f"{y} = {render(tree, 'text', _lab_words(fit) | inputs)}"


def equation_to_read(fit: Fit) -> str:
    """The whole equation in the columns' names, unless it would show an undetermined number."""
    if not undetermined_in(fit) or (tree := tree_to_read(fit)) is None:
        return fit.equation
    return f"{fit.y_label} = {render(tree, 'text', _lab_words(fit) | fit.domain.label_of)}"


def _lab_words(fit: Fit) -> dict[str, str]:
    return {name: label for name, label in undetermined_in(fit).items() if label.isidentifier()}


def _is_awkward(name: str) -> bool:
    """A name with a space or a unit has to be written in square brackets."""
    return len(name) > _LONGEST_NAME or not name.isidentifier()


def left_to_right(equation: str) -> str:
    """For display: a right-to-left name would otherwise mirror the signs and numbers around it."""
    return _PHRASE.sub(rf"{_MARK}\g<0>{_MARK}", equation)
