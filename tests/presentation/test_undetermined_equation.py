"""An equation for people does not print a value that the data leave open."""

import re

import numpy as np

from curvefit_app.analysis.outcome import analyse
from curvefit_app.presentation.summary import summary
from tests.support.exports import analysis_of


def test_a_plateau_that_is_never_reached_stands_as_its_name():
    dose = np.repeat([0.1, 0.3, 1, 3, 10, 30, 100], 2)
    response = 1 + 0.5 * dose + np.resize([0.2, -0.2, -0.1, 0.1], 14)  # no sign of levelling off
    outcome = analyse(analysis_of({"dose": dose, "y": response}).with_model(kind="4pl"))
    equation = next(line for line in summary(outcome).splitlines() if line.startswith("y ="))
    assert re.search(r"\btop\b", equation, re.IGNORECASE) and "EC50" in equation
