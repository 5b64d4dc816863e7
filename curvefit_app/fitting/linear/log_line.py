"""The amplification efficiency of a qPCR standard curve, a line in log₁₀ of the quantity."""

import math

import numpy as np

from curvefit_app.fitting.solution import Derived, Solution

# A tenfold dilution delays a perfect PCR by 3.32 cycles. A slope outside these, such as an
# electrode's 59 mV, is no PCR's, and an efficiency would mean nothing.
_STEEPEST, _FLATTEST = -10.0, -1.0


def _efficiency(slope: float) -> float:
    """It grows without end as the slope rises to zero."""
    return 10 ** (-1 / slope) - 1 if slope < -0.01 else math.inf


def efficiency_of(solution: Solution) -> tuple[Derived, ...]:
    """10^(−1/slope) − 1. Its interval is the slope's, put through the same formula."""
    slope = float(solution.coefficients[-1])
    is_one_line = solution.terms[:-1] == ("1",)
    if not (is_one_line and solution.root is not None and _STEEPEST < slope < _FLATTEST):
        return ()
    value = _efficiency(slope)
    rate = (value + 1) * math.log(10) / slope**2  # of the efficiency, with the slope
    at_1, at_10 = solution.curve.gradient((np.array([1.0, 10.0]),)).T

    def ends(margin: float) -> tuple[float, float]:
        return _efficiency(slope - margin / rate), _efficiency(slope + margin / rate)

    meaning = "of a PCR, 10^(−1/b1) − 1; 1 is 100%"
    return (Derived("efficiency", meaning, value, rate * (at_10 - at_1), ends),)
