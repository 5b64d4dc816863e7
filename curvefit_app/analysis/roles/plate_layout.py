"""Where drawing on a plate starts from: its map so far, and the likely replicates."""

from collections.abc import Collection, Mapping

import numpy as np

from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import column_of
from curvefit_app.project.plate.drawing import Direction, Replicates, replicate_sets
from curvefit_app.project.plate.headings import CONC, subject_of
from curvefit_app.project.plate.mapping import map_of
from curvefit_app.project.plate.places import WellPlaces
from curvefit_app.tables.plates.plate_map import MapColumn, PlateMap, cells_of
from curvefit_app.tables.plates.wells import Well

_MOST_REPLICATES = 8
_CLEARLY_ALIKE = 15  # the variance of ranks between sets, over that within them


def map_so_far(analysis: Analysis, places: WellPlaces) -> PlateMap:
    """The plate's map or, if it has none, the layout that its file came with."""
    if plate_map := map_of(analysis):
        return plate_map
    firsts = [(int(rows[0]), well) for well, rows in places.rows.items()]
    columns: dict[str, MapColumn] = {}
    for column in analysis.table.columns:
        subject = subject_of(column.name)
        if subject == CONC and column.id not in analysis.settings.columns.x:
            continue  # the reader's own results
        if subject and firsts and subject not in columns:
            name = column.label if subject == CONC and "/Dil" not in column.name else subject
            columns[subject] = MapColumn(name).with_cells(cells_of(column, firsts))
    return PlateMap(tuple(columns.values()), places.shape.size)


def readings_of(analysis: Analysis, places: WellPlaces) -> dict[Well, float]:
    """Each well's last number, which in a kinetic read is its end point."""
    y = analysis.settings.columns.y
    first = column_of(analysis.table, y[0]) if y else None
    by_id = {column.id: column.values for column in analysis.table.columns}
    series = {well: by_id[id] for well, id in places.columns.items()}
    if first:
        series |= {well: first.values[rows] for well, rows in places.rows.items()}
    known = {well: values[np.isfinite(values)] for well, values in series.items()}
    return {well: float(values[-1]) for well, values in known.items() if len(values)}


def replicates_offered(wells: Collection[Well]) -> list[Replicates]:
    """Those that share the wells out with no set split between two rows or two columns."""
    offered = [Replicates()]
    for side_by_side in (True, False):
        _, lengths = np.unique([well[not side_by_side] for well in wells], return_counts=True)
        sizes = range(2, int(lengths.max(initial=0)) + 1)
        offered += [Replicates(size, side_by_side) for size in sizes if not any(lengths % size)]
    return offered


def likely_series(wells: Collection[Well], start: Well) -> tuple[Replicates, Direction]:
    """A series runs along the block's longer side, away from where the drag began."""
    rows, columns = (sorted({well[axis] for well in wells}) for axis in (0, 1))
    direction: Direction
    if len(rows) >= len(columns):
        replicates = Replicates(len(columns))
        direction = "up" if start.row == rows[-1] != rows[0] else "down"
    else:
        replicates = Replicates(len(rows), side_by_side=False)
        direction = "left" if start.column == columns[-1] else "right"
    return replicates if replicates in replicates_offered(wells) else Replicates(), direction


def likely_replicates(wells: Collection[Well], readings: Mapping[Well, float]) -> Replicates:
    """The largest sets within which the readings are clearly alike, or else single wells."""
    read = sorted((well for well in wells if well in readings), key=readings.__getitem__)
    if 1 < len(read) == len(wells) <= 3:  # too few to compare sets, but they may be one sample
        low, high = readings[read[0]], readings[read[-1]]
        return max(replicates_offered(wells)) if high - low < 0.2 * abs(high) else Replicates()
    rank = {well: at for at, well in enumerate(read)}
    for replicates in sorted(replicates_offered(wells)[1:], reverse=True):
        sets = replicate_sets(wells, replicates, "down")
        ranks = np.array([[rank[w] for w in own] for own in sets if all(w in rank for w in own)])
        if len(ranks) > 2 and replicates.number <= _MOST_REPLICATES:
            between = replicates.number * ranks.mean(axis=1).var(ddof=1)
            if between > _CLEARLY_ALIKE * ranks.var(axis=1, ddof=1).mean():
                return replicates
    return Replicates()
