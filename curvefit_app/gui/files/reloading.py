"""Reload, and Follow file: taking in the rows that have been added to the open files."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer

from curvefit_app.errors import CurvefitError
from curvefit_app.gui.controller import Controller, Note
from curvefit_app.gui.files.documents import Documents
from curvefit_app.gui.files.opening import whereabouts
from curvefit_app.gui.widgets.basics import action
from curvefit_app.gui.workers import Runner
from curvefit_app.progress import checkpoint
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import name_of
from curvefit_app.project.dataset import Source
from curvefit_app.project.loading.growing_file import FileExtent, NotGrown, extent_of, grown
from curvefit_app.project.loading.opening import open_file

_POLL_MS = 1000  # asking the file's size works on network drives too, where a watcher may not


class _Change(NamedTuple):
    place: int  # among the dataset's sources
    path: Path
    was: FileExtent
    fresh: Analysis


class Reloader(QObject):
    def __init__(self, controller: Controller, documents: Documents) -> None:
        super().__init__(documents)
        self._controller, self._documents = controller, documents
        self._reader = Runner(controller.workers, "open", "Reading the file")
        # A table in which each file's rows are as they were read, or else what the file held.
        # Undo may bring back any earlier reading.
        self._as_read: dict[Source, Analysis | FileExtent] = {}
        self._seen: dict[Path, tuple[int, int]] = {}
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        tip = "Take in new rows as they are written to the open files."
        self.follow = action(self, "follow_file", "F&ollow file", tip)
        self.follow.toggled.connect(self._set_following)
        documents.replaced.connect(self._start_afresh)
        controller.changed.connect(self._note_unedited)

    @property
    def _first(self) -> Analysis:
        return self._controller.project.analyses[0]

    def _start_afresh(self) -> None:
        self._reader.cancel()
        self.follow.setChecked(False)
        self._as_read.clear()

    def _note_unedited(self) -> None:
        """A file that is added to an edited table is itself still unedited."""
        first = self._first
        if self._as_read or not first.dataset.edited:
            for source in first.dataset.sources:
                self._as_read.setdefault(source, first)

    def _paths(self) -> list[Path | None]:
        known, sources = self._documents.whereabouts, self._first.dataset.sources
        return [known.get((s.name, s.sha256)) or self._beside_project(s) for s in sources]

    def _beside_project(self, source: Source) -> Path | None:
        """A project keeps its files' names, but not their folders."""
        if not (self._documents.path and source.name):
            return None
        path = self._documents.path.parent / Path(source.name).name
        return path if _state_of(path) != (0, 0) else None

    def _set_following(self, on: bool) -> None:
        self._seen = {}
        if on:
            self._timer.start()
            self._poll()
        else:
            self._timer.stop()

    def _poll(self) -> None:
        if self._reader.jobs or self._controller.is_dragging:
            return
        paths = self._paths()
        states = {path: _state_of(path) for path in paths if path}
        if states != self._seen or not states:
            unchanged = {path for path, state in states.items() if self._seen.get(path) == state}
            self._seen = states
            self._read(unchanged)

    def reload(self) -> None:
        self._read(set())

    def _read(self, unchanged: set[Path]) -> None:
        first, paths = self._first, self._paths()
        sources = first.dataset.sources
        files = {
            place: (path, self._as_read[source])
            for place, (path, source) in enumerate(zip(paths, sources, strict=True))
            if path and source in self._as_read
        }
        if not files:
            text = "Open the data file itself to take in its new rows"
            if self._documents.path and first.dataset.name and not first.dataset.edited:
                text += ", or keep it in the project's folder"
            self._stop(CurvefitError(f"{text}."))
            return

        computed = {each.name for each in first.dataset.computed}
        named_y = [
            id for id in first.settings.columns.y if name_of(first.table, id) not in computed
        ]

        def work() -> list[_Change]:
            changes = []
            for place, (path, known) in files.items():
                checkpoint()
                if path not in unchanged:
                    source = sources[place]
                    fresh = open_file(path, source.options, named_y)[0].analysis
                    if fresh.source.sha256 != source.sha256:
                        was = extent_of(known, source) if isinstance(known, Analysis) else known
                        changes.append(_Change(place, path, was, fresh))
            return changes

        def done(changes: list[_Change]) -> None:
            if self._first.dataset.sources != sources:  # Undo or another reading came between
                self._seen = {}
            elif changes:
                self._take(changes)
            elif not self.follow.isChecked():
                self._controller.hinted.emit(f"Nothing has changed in {first.dataset.name}.")

        self._reader.submit(work, done, self._stop)

    def _take(self, changes: list[_Change]) -> None:
        """If one file has been replaced, none is taken in."""
        extents: dict[Source, FileExtent] = {}

        def with_new_rows(analysis: Analysis) -> Analysis:
            for place, _, was, fresh in changes:
                analysis, now = grown(analysis, place, was, fresh)
                extents[analysis.dataset.sources[place]] = now
            return analysis

        try:
            after = with_new_rows(self._first)
        except CurvefitError as error:
            self._stop(error)
            return
        self._as_read |= extents
        found = whereabouts([each.fresh.source for each in changes], [c.path for c in changes])
        self._documents.whereabouts = {**self._documents.whereabouts, **found}
        # All that is taken in while following, with no edit between, is one step to undo.
        gesture = self.follow if self.follow.isChecked() else None
        if self._controller.project.current:
            self._controller.edit_first("Reload", with_new_rows)
        else:
            self._controller.edit("Reload", lambda _: after, gesture)

    def _stop(self, error: CurvefitError) -> None:
        text, paths = str(error), [path for path in self._paths() if path]
        if self.follow.isChecked():
            self.follow.setChecked(False)
            text += " Follow file is now off."
        note = Note(text, "error")
        if isinstance(error, NotGrown):
            label = "Open them as they are now" if paths[1:] else "Open it as it is now"
            reopen = label, partial(self._documents.open_all, paths)
            note = Note(f"{text} Your table is as it was.", "caution", (reopen,))
        self._controller.told.emit(note)


def _state_of(path: Path) -> tuple[int, int]:
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return 0, 0  # it has gone, which reading it will report
