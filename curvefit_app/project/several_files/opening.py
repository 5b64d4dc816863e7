"""Opening several data files as one analysis, and adding more to one."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import structs

from curvefit_app.errors import CurvefitError
from curvefit_app.progress import checkpoint
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.plate.mapping import map_of, with_map
from curvefit_app.project.plate.places import well_places
from curvefit_app.project.project import Project
from curvefit_app.project.several_files.stacking import check_count, check_rows, stacked
from curvefit_app.project.storage.project_file import is_project
from curvefit_app.setting import used_columns
from curvefit_app.tables.plates.axes import CONCENTRATION, mapped_input
from curvefit_app.tables.reading import Reading

Opener = Callable[[Path], tuple[Project, Reading | None]]


def open_each(paths: Sequence[Path], open_one: Opener) -> list[Analysis]:
    """Each file on its own. Files that share a name are told apart by their folders or endings."""
    check_count(len(paths))
    if project := next(filter(is_project, paths), None):
        raise CurvefitError(f"{project.name} is a project, which can only be opened on its own.")
    stems = Counter(path.stem for path in paths)
    neighbours = Counter((path.parent, path.stem) for path in paths)
    found, rows = [], 0
    for path in paths:
        checkpoint()
        try:
            analysis = open_one(path)[0].analysis
        except CurvefitError as error:
            named = str(error) if path.name in str(error) else f"{path.name}: {error}"
            raise CurvefitError(named) from error
        check_rows(rows := rows + analysis.table.row_count)
        if stems[path.stem] > 1:
            in_folder = f"{path.absolute().parent.name}/{path.stem}"
            label = path.name if neighbours[path.parent, path.stem] > 1 else in_folder
            analysis = analysis.with_dataset(
                sources=(structs.replace(analysis.source, label=label),)
            )
        found.append(analysis)
    return found


def open_together(paths: Sequence[Path], open_one: Opener) -> Analysis:
    """The files stacked, with the x, y and group that were guessed for the first."""
    first, *more = open_each(paths, open_one)
    return stacked(first, more) if more else first


def map_among(opened: Sequence[Analysis]) -> int | None:
    """The place of the one file that gives wells their concentrations, if the rest are plates."""
    tables = [each.table for each in opened]
    places = [i for i, t in enumerate(tables) if any(map(CONCENTRATION.search, t.names))]
    if len(tables) < 2 or len(places) != 1 or not all(map(well_places, tables)):
        return None
    own = set(tables[places[0]].names)
    readings = (
        y for i, each in enumerate(opened) if i != places[0] for y in each.settings.columns.y
    )
    return places[0] if own.isdisjoint(readings) else None


def is_map_for(plate: Analysis, fresh: Analysis) -> bool:
    """Whether a newly opened file holds no readings, but the map that a plate lacks."""
    numbers = (column for column in fresh.table.columns if column.kind != "text")
    has_readings = any(mapped_input([c]) and not CONCENTRATION.search(c.name) for c in numbers)
    return not has_readings and map_among([plate, fresh]) == 1


def with_files(analysis: Analysis, more: Sequence[Analysis]) -> Analysis:
    """With more files below its rows. Files that would stop the present fit are refused."""
    present = {(source.name, source.sha256) for source in analysis.dataset.sources}
    for each in more:
        if (each.source.name, each.source.sha256) in present:
            raise CurvefitError(f"{each.source.name} is here already.")
    if plate_map := map_of(analysis):
        more = [with_map(each, plate_map.unplaced()) for each in more]
    after = stacked(analysis, more)
    used = set(used_columns(analysis.settings))
    for source in after.dataset.sources[-len(more) :]:
        for doubt in source.doubts:
            if used.intersection(doubt.columns) and not doubt.choices:
                raise CurvefitError(f"No file was added. {doubt.message}")
    return after
