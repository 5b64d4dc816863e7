"""λ, as a click on the path sets it."""

from curvefit_app.project.analysis import Analysis
from curvefit_app.project.choices import with_value


def with_strength(analysis: Analysis, strength: float | None) -> Analysis:
    return with_value(analysis, "lambda", strength)
