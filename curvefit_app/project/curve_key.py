"""The identity of a curve, for results, pins and the view."""

from curvefit_app.setting import Record
from curvefit_app.tables.table import ColumnId


class CurveKey(Record, frozen=True):
    """A y column within one group. Labels are for display, and only this says which curve."""

    y: ColumnId  # replicate columns go by the first of them
    group: str | None = None  # as it is written in the group column
