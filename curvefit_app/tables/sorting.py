"""The order of rows for a sorted view of the table."""

import numpy as np

from curvefit_app.arrays import Array, Indices
from curvefit_app.tables.table import Column


def sorted_rows(key: Column | Array, falling: bool) -> Indices:
    """Numbers, then text, then empty cells. Equal cells keep the table's order."""
    sign = -1 if falling else 1
    if not isinstance(key, Column) or key.codes is None:
        return np.argsort(sign * (key.values if isinstance(key, Column) else key), kind="stable")
    in_order = sorted(range(len(key.texts)), key=lambda code: key.texts[code].casefold())
    ranks = np.append(sign * np.argsort(in_order), len(in_order))  # the last is for code -1
    return np.lexsort((ranks[key.codes], sign * key.values))
