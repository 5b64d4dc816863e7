"""The response stage: the observations of each curve, and the value that is fitted for each.

    reading  = (y − reference)/internal standard                        `signal`
    response = reading − blank, or 100·(reading − zero)/(hundred − zero)    `baselines`

A reading is known from its own row, so it is what a user types for an unknown. Blanks and controls
are other rows of the run, and so are applied to typed readings too.
"""

from curvefit_app.analysis.response.baselines import Responses
from curvefit_app.analysis.response.observations import Response

__all__ = ["Response", "Responses"]
