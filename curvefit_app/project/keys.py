"""How settings refer to a curve. Labels are for display, and are never parsed."""

from curvefit_app.fitting.spec import Record
from curvefit_app.tables.table import ColumnId


class CurveKey(Record, frozen=True):
    """A y column within one group. Replicate columns go by the first of them."""

    y: ColumnId
    group: str | None = None  # as it is written in the group column
