"""Whether to trust a result, and what to fit instead: residuals, notices, advice and Compare."""

from curvefit_app.analysis.diagnosis.advice import Finding
from curvefit_app.analysis.diagnosis.notices import notices_of
from curvefit_app.analysis.diagnosis.residuals import (
    Diagnosis,
    diagnose,
    or_reason,
    suspect_places,
    suspects_of,
)
from curvefit_app.fitting.diagnostics.influence import normal_quantiles

__all__ = [
    "Diagnosis",
    "Finding",
    "diagnose",
    "normal_quantiles",
    "notices_of",
    "or_reason",
    "suspect_places",
    "suspects_of",
]
