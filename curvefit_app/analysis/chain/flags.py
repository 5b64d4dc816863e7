"""A result that was doubtful in its own analysis is still doubtful as a point in the next."""

from collections.abc import Iterator

import numpy as np

from curvefit_app.analysis.chain.trend import run_names
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.errors import Notice, listing

FLAG = "Flag"  # the column of results that holds each curve's flag


def flag_notices(outcome: Outcome, result: Result) -> Iterator[Notice]:
    link, table = outcome.analysis.link, outcome.analysis.table
    flags = next((c for c in table.columns if link and c.id == FLAG and FLAG in link.columns), None)
    if flags is None or flags.codes is None:
        return
    rows = np.unique(result.curve.fitted.rows)
    for code, flag in enumerate(flags.texts):
        if len(own := rows[flags.codes[rows] == code]):
            names = listing(run_names(outcome, own), 4)
            yield Notice("flagged-results", f"Used here, though flagged “{flag}”: {names}.")
