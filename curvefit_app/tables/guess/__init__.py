"""The first guess at which columns to fit.

`axes` scores every pair of columns, from what `headings` reads in their names and `candidates`
sees in their values. `replicates`, `grouping` and `uncertainty` find the columns that go with them.
"""

from curvefit_app.tables.guess.axes import Axes, best_axes, guess_axes
from curvefit_app.tables.guess.grouping import group_column
from curvefit_app.tables.guess.replicates import Arrangement, arranged
from curvefit_app.tables.guess.uncertainty import uncertainty_of

__all__ = [
    "Arrangement",
    "Axes",
    "arranged",
    "best_axes",
    "group_column",
    "guess_axes",
    "uncertainty_of",
]
