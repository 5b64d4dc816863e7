"""The work of opening files, which is done off the window's thread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from curvefit_app.batch.files import files_to_stack
from curvefit_app.errors import CurvefitError
from curvefit_app.gui.controller import Note
from curvefit_app.project import method
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import match_name, name_of
from curvefit_app.project.dataset import Source
from curvefit_app.project.next_file import carried_over, is_same_file, loses_work, open_for
from curvefit_app.project.opening import open_file
from curvefit_app.project.project import Project
from curvefit_app.project.several_files.opening import open_together
from curvefit_app.setting import used_columns
from curvefit_app.tables.contents import Contents, contents_of
from curvefit_app.tables.read import read_file, read_text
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
    hint: str = ""
    contents: Contents = NO_CONTENTS
    files: Whereabouts = field(default_factory=dict)  # if there are several


def read(origin: Path | str, options: ReadOptions) -> Reading:
    return read_file(origin, options) if isinstance(origin, Path) else read_text(origin, options)


def whereabouts(sources: Sequence[Source], paths: Sequence[Path]) -> Whereabouts:
    return {(s.name, s.sha256): path for s, path in zip(sources, paths, strict=True)}


def opened_with(chosen: method.Method, files: Sequence[Path]) -> Opened:
    analysis = method.apply_method(chosen, open_together(files, partial(open_for, chosen)))
    return Opened(
        Project.of(analysis), files[0], files=whereabouts(analysis.dataset.sources, files)
    )


def opened_together(earlier: Analysis | None, paths: Sequence[Path]) -> Opened:
    """Files and folders on one plot, under a method if one is among them."""
    files = files_to_stack(paths)
    if chosen := next((path for path in paths if path.suffix.lower() == method.SUFFIX), None):
        return opened_with(method.load_method(chosen), files)
    fresh = open_together(files, partial(open_file, options=ReadOptions()))
    opened = _carried(earlier, fresh, files[0])
    return replace(opened, files=whereabouts(fresh.dataset.sources, files))


def with_settings_of(
    earlier: Analysis | None, fresh: Analysis, origin: Path | str, reading: Reading
) -> Opened:
    contents = contents_of(reading, fresh.source.options)
    if earlier and is_same_file(earlier, fresh):
        kept = Note("This file was open already, so your work on it was kept.")
        note = kept if loses_work(Project.of(earlier), Project.of(fresh)) else None
        if earlier.source.options != fresh.source.options:
            contents = contents_of(read(origin, earlier.source.options), earlier.source.options)
        return Opened(Project.of(earlier), origin, note=note, fresh=fresh, contents=contents)
    return replace(_carried(earlier, fresh, origin), contents=contents)


def _carried(earlier: Analysis | None, fresh: Analysis, origin: Path | str) -> Opened:
    analysis, undone = fresh, None
    said: list[str] = []
    hints: list[str] = []
    if earlier and earlier.table.row_count:
        try:
            analysis = carried_over(earlier, fresh)
        except CurvefitError as error:
            reason = str(error).replace("The method needs", "They need")
            if (earlier.settings.fit, earlier.settings.rows) != (
                fresh.settings.fit,
                fresh.settings.rows,
            ):
                # A file with none of the columns is another job, which needs no banner.
                related = any(
                    match_name(fresh.table, name_of(earlier.table, id))
                    for id in used_columns(earlier.settings)
                )
                (said if related else hints).append(f"The last settings were not kept. {reason}")
    if analysis.settings != fresh.settings:
        undone = fresh
        said.append("The columns match, so the last settings were kept.")
    note = Note(" ".join(said)) if said else None
    return Opened(Project.of(analysis), origin, note=note, fresh=undone, hint="".join(hints))
