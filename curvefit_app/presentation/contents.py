"""The earlier name of `wording`."""

from curvefit_app.presentation.wording import (
    PROGRAM,
    all_conventions,
    all_left_out,
    all_notices,
    by_curve,
    failures,
    one_line,
    subject,
)
from curvefit_app.presentation.wording import require_fits as fitted

__all__ = [
    "PROGRAM",
    "all_conventions",
    "all_left_out",
    "all_notices",
    "by_curve",
    "failures",
    "fitted",
    "one_line",
    "subject",
]
