"""Simulated curves of known shape and scatter, for the advice and the choice of model."""

import numpy as np

from curvefit_app.analysis.diagnosis.residuals import diagnose
from tests.support.calibration import DOSES, TRIPLICATES, analysed, four_pl

DOSE, TIME = DOSES.repeat(2), np.linspace(0, 20, 25)
SUBSTRATE, EVEN = np.geomspace(0.5, 64, 8).repeat(2), np.linspace(1, 100, 40)

# x, the true y, and the true model: a named curve, or a degree.
SHAPES = {
    "rising sigmoid": (DOSE, four_pl(DOSE), "4pl"),
    "falling sigmoid": (DOSE, four_pl(DOSE, bottom=2.5, top=0.15, ec50=120), "4pl"),
    "partial sigmoid": (DOSE, four_pl(DOSE, bottom=0.15, ec50=800, hill=1.5), "4pl"),
    "saturation": (SUBSTRATE, 3 * SUBSTRATE / (6 + SUBSTRATE), "michaelis-menten"),
    "decay": (TIME, 5 * np.exp(-TIME / 4) + 0.4, "decay"),
    "peak": (EVEN, 0.3 + 4 * np.exp(-(((EVEN - 45) / 9) ** 2) / 2), "gaussian"),
    "line": (TRIPLICATES, 0.02 + 0.021 * TRIPLICATES, 1),
    "quadratic": (TRIPLICATES, 0.02 + 0.021 * TRIPLICATES - 6e-5 * TRIPLICATES**2, 2),
}
SUITABLE_WEIGHTS = {"constant": {"none"}, "proportional": {"1/y^2", "1/x^2"}}


def readings(shape, scatter, random):
    """The SD is 0.7% of the largest y, or 3% of each."""
    truth = SHAPES[shape][1]
    return random.normal(truth, 0.007 * truth.max() if scatter == "constant" else 0.03 * truth)


def shape_of(model):
    return model.options.get("degree", 1) if model.kind == "polynomial" else model.kind


def advised(analysis):
    """After the first advice; a polynomial's weights take a second click."""
    for _ in range(2):
        found = diagnose(*analysed(analysis)).findings
        if found and found[0].code in ("shape", "scatter") and found[0].apply:
            analysis = found[0].apply(analysis)
        if analysis.settings.fit.model.kind != "polynomial":
            break
    return analysis
