"""The hour that a log gains or loses when the clocks change."""

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.tables.table import DAY

_HOUR = 3600
_MONTHS = {_HOUR: (3, 9, 10), -_HOUR: (4, 10, 11)}  # in which clocks go forward, and back
_LATEST = 4  # o'clock
_FEWEST = 5  # moments, that show a regular pace
_MOST_CHANGES = 60


def clock_changes(moments: Array) -> list[tuple[int, int]]:
    """The first row after each change, and the seconds by which the times jump there.

    A change is a step that is just an hour off the log's usual one, across a whole hour early on a
    Sunday in spring or autumn. A pause in the logging is most unlikely to fit all that.
    """
    first = np.diff(moments[:200])
    first = first[np.isfinite(first)]
    if len(first) < _FEWEST - 1 or not 0 < abs(usual := float(np.median(first))) <= _HOUR:
        return []
    slack = min(60, max(2, abs(usual) / 2))
    if np.mean(np.abs(first - usual) <= slack) < 0.7:
        return []
    excess = np.diff(moments) - usual
    rows = np.flatnonzero(np.abs(np.abs(excess) - _HOUR) <= slack)
    changes = []
    for row in rows[:_MOST_CHANGES].tolist():
        jump = _HOUR if excess[row] > 0 else -_HOUR
        # A log that lists the newest first meets the change from the other side.
        before, shift = (moments[row], jump) if usual > 0 else (moments[row + 1], -jump)
        change = int(before // _HOUR + 1) * _HOUR
        month = np.datetime64(change, "s").astype("datetime64[M]").astype(int) % 12 + 1
        is_sunday = change // DAY % 7 == 3  # 1970 began on a Thursday
        is_due = change - before <= abs(usual) + slack and change % DAY <= _LATEST * _HOUR
        if is_sunday and is_due and month in _MONTHS[shift]:
            changes.append((row + 1, jump))
    return changes
