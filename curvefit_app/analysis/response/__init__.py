"""The response stage: the observations of each curve, and the value that is fitted for each.

    reading  = (y − reference)/internal standard                        `signal`
    response = reading − blank, or 100·(reading − zero)/(hundred − zero)    `baselines`

A reading is known from its own row, so it is what a user types for an unknown. Blanks and controls
are other rows of the run, and so are applied to typed readings too.
"""

from curvefit_app.analysis.response.baselines import with_baselines
from curvefit_app.analysis.response.observations import Response
from curvefit_app.analysis.response.signal import signals_of
from curvefit_app.analysis.samples import Samples
from curvefit_app.project.exclusions import Exclusions
from curvefit_app.project.settings import ResponseRule

__all__ = ["Response", "responses_of"]


def responses_of(samples: Samples, excluded: Exclusions, rule: ResponseRule) -> list[Response]:
    """One for each curve. A group of nothing but controls or blanks is no curve."""
    signals = signals_of(samples, rule)
    return with_baselines(samples, signals, excluded, rule)
