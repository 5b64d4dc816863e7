"""A fit as a linear one about its curve, on few enough rows to be worked on within a frame."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from curvefit_app.arrays import Array, Indices, Inputs, take

if TYPE_CHECKING:
    from curvefit_app.fitting.result import Fit


def whitened(fit: "Fit", x: Inputs) -> Array:
    """The curve's gradient, in terms that are orthonormal over the weighted rows."""
    assert fit.solution.root is not None
    return fit.solution.root.T @ fit.solution.curve.gradient(x)


@dataclass(frozen=True, eq=False)
class Tangent:
    """The rows of `Output.sample`."""

    places: Indices  # among the fit's rows
    fitted: Array
    residuals: Array
    root: Array  # √w, without a robust fit's share
    terms: Array  # `whitened`, one column a row


def tangent_of(fit: "Fit") -> Tangent:
    places = fit.output.sample
    x = take(fit.domain.x, places)
    fitted = fit.values(x)
    root = np.ones(len(places)) if fit.root_weights is None else fit.root_weights[places]
    return Tangent(places, fitted, fit.y[places] - fitted, root, np.nan_to_num(whitened(fit, x)))
