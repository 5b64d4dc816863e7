"""The work of opening files, which is done off the window's thread."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from curvefit_app.analysis.chain.updating import with_chain, with_results_as_data
from curvefit_app.batch.files import files_to_stack
from curvefit_app.errors import CurvefitError
from curvefit_app.gui.controller import Note
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import match_name, name_of
from curvefit_app.project.dataset import Source
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading import method
from curvefit_app.project.loading.next_file import carried_over, is_same_file, loses_work, open_for
from curvefit_app.project.loading.opening import open_file
from curvefit_app.project.plate.mapping import with_map
from curvefit_app.project.project import Project
from curvefit_app.project.several_files.opening import (
    is_map_for,
    map_among,
    open_each,
    open_together,
)
from curvefit_app.project.several_files.stacking import stacked
from curvefit_app.setting import used_columns
from curvefit_app.tables.contents import Contents, contents_of
from curvefit_app.tables.plates.maps import read_map
from curvefit_app.tables.plates.plate_map import PlateMap
from curvefit_app.tables.read import read_file, read_text, text_of_file
from curvefit_app.tables.reading import Reading, ReadOptions

NO_CONTENTS = Contents()

Whereabouts = Mapping[tuple[str, str], Path]
"""Where data files are, by each one's name and SHA-256."""


@dataclass(frozen=True)
class Opened:
    project: Project
    origin: Path | str | None = None  # the data file or the pasted text, to be read again
    path: Path | None = None  # where the project is saved
    revision: str = ""  # of the file there, on which this work is based
    note: Note | None = None
    saved: bool = True
    fresh: Analysis | None = None  # as it would be without the settings that it took over
    contents: Contents = NO_CONTENTS
    files: Whereabouts = field(default_factory=dict)  # if there are several
    plate_map: PlateMap | None = None  # the file was only a map, for the plate that is open


def read(origin: Path | str, options: ReadOptions) -> Reading:
    return read_file(origin, options) if isinstance(origin, Path) else read_text(origin, options)


def whereabouts(sources: Sequence[Source], paths: Sequence[Path]) -> Whereabouts:
    return {(s.name, s.sha256): path for s, path in zip(sources, paths, strict=True)}


def opened_with(chosen: method.Method, files: Sequence[Path]) -> Opened:
    analysis = method.apply_method(chosen, open_together(files, partial(open_for, chosen)))
    found = whereabouts(analysis.dataset.sources, files)
    return Opened(with_chain(Project.of(analysis), chosen), files[0], files=found)


def opened_as_trend(chosen: method.Method, files: Sequence[Path]) -> Opened:
    """A batch's files on one plot, and their results from run to run."""
    opened = opened_with(chosen, files)
    if chosen.is_over_files:
        return opened
    return replace(opened, project=with_results_as_data(opened.project, trend=True))


def opened_together(earlier: Project | None, paths: Sequence[Path]) -> Opened:
    """Files and folders on one plot. A method or a plate map among them is applied."""
    files = files_to_stack(paths)
    if chosen := next((path for path in paths if path.suffix.lower() == method.SUFFIX), None):
        opened = opened_with(method.load_method(chosen), files)
    else:
        each = open_each(files, partial(open_file, options=ReadOptions()))
        plate_map = None
        if (place := map_among(each)) is not None:
            plate_map = read_map(text_of_file(files[place]))
            del files[place], each[place]
        fresh = stacked(each[0], each[1:]) if each[1:] else each[0]
        if plate_map:  # the last settings would bring the last map with them
            earlier, fresh = None, with_map(fresh, plate_map)
        found = whereabouts(fresh.dataset.sources, files)
        opened = replace(_with_last_work(earlier, fresh, files[0]), files=found)
    doubts = opened.project.analyses[0].dataset.doubts
    texts = [f"{len(files):,} files are on one plot."] if files[1:] else []
    texts += [opened.note.text] if opened.note else []
    texts += [doubt.message for doubt in doubts[:2]]
    note = Note(" ".join(texts), "caution" if doubts else "info")
    return replace(opened, note=note if texts else None)


def with_settings_of(
    earlier: Project | None, fresh: Analysis, origin: Path | str, reading: Reading
) -> Opened:
    if earlier and isinstance(origin, Path) and is_map_for(earlier.analyses[0], fresh):
        return Opened(earlier, plate_map=read_map(text_of_file(origin)))
    contents = contents_of(reading, fresh.source.options)
    if earlier and is_same_file(first := earlier.analyses[0], fresh):
        kept = Note("This file was open already, so your work on it was kept.")
        note = kept if loses_work(earlier, Project.of(fresh)) else None
        if first.source.options != fresh.source.options:
            contents = contents_of(read(origin, first.source.options), first.source.options)
        return Opened(earlier, origin, note=note, fresh=fresh, contents=contents)
    return replace(_with_last_work(earlier, fresh, origin), contents=contents)


def _with_last_work(earlier: Project | None, fresh: Analysis, origin: Path | str) -> Opened:
    """With the last settings if the columns match, and then with the last chain too."""
    opened = _with_last_settings(earlier.analyses[0] if earlier else None, fresh, origin)
    if earlier and earlier.analyses[1:]:
        with suppress(CurvefitError):
            carried_over(earlier.analyses[0], fresh)
            chain = method.method_of_project(earlier, ExportChoices())
            if (project := with_chain(opened.project, chain)).analyses[1:]:
                note = Note("The columns match, so the last analyses were kept.")
                return replace(opened, project=project, note=note, fresh=fresh)
    return opened


def _with_last_settings(earlier: Analysis | None, fresh: Analysis, origin: Path | str) -> Opened:
    analysis, note = fresh, None
    if earlier and earlier.table.row_count:
        try:
            analysis = carried_over(earlier, fresh)
        except CurvefitError as error:
            if _would_be_missed(earlier, fresh):
                reason = str(error).replace("The method needs", "They need")
                note = Note(f"The last settings were not kept. {reason}")
    if analysis.settings == fresh.settings:
        return Opened(Project.of(analysis), origin, note=note)
    note = Note("The columns match, so the last settings were kept.")
    return Opened(Project.of(analysis), origin, note=note, fresh=fresh)


def _would_be_missed(earlier: Analysis, fresh: Analysis) -> bool:
    """Whether the last settings matter here. A file with none of their columns is another job."""
    was, now = earlier.settings, fresh.settings
    shared = (match_name(fresh.table, name_of(earlier.table, id)) for id in used_columns(was))
    return (was.fit, was.rows) != (now.fit, now.rows) and any(shared)
