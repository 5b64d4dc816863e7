"""Reload, and Follow file: taking in the rows that have been added to the open file."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from curvefit_app.errors import CurvefitError
from curvefit_app.gui.controller import Controller, Note
from curvefit_app.gui.files.documents import Documents
from curvefit_app.gui.widgets.basics import action
from curvefit_app.gui.workers import Runner
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Source
from curvefit_app.project.loading.growing_file import FileExtent, NotGrown, extent_of, grown
from curvefit_app.project.loading.opening import open_file

_POLL_MS = 1000  # asking the file's size works on network drives too, where a watcher may not


class Reloader(QObject):
    def __init__(self, controller: Controller, documents: Documents) -> None:
        super().__init__(documents)
        self._controller, self._documents = controller, documents
        self._reader = Runner(controller.workers, "open", "Reading the file")
        self._unedited: Analysis | None = None  # the file as it was first read
        self._extents: dict[Source, FileExtent] = {}  # Undo may bring back any earlier reading
        self._seen: tuple[int, int] | None = None
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        tip = "Take in new rows as they are written to the file."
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
        self._unedited = None
        self._extents.clear()

    def _note_unedited(self) -> None:
        if not self._first.dataset.edited:
            self._unedited = self._first

    def _set_following(self, on: bool) -> None:
        self._seen = None
        if on:
            self._timer.start()
            self._poll()
        else:
            self._timer.stop()

    def _poll(self) -> None:
        if self._reader.jobs or self._controller.is_dragging:
            return
        state = 0, 0  # for a file that has gone, which reading it will report
        if isinstance(origin := self._documents.origin, Path):
            with suppress(OSError):
                status = origin.stat()
                state = status.st_size, status.st_mtime_ns
        if state != self._seen:
            self._seen = state
            self.reload()

    def reload(self) -> None:
        path, source, unedited = self._documents.origin, self._first.source, self._unedited
        if not isinstance(path, Path) or len(self._first.dataset.sources) != 1 or not unedited:
            self._stop(CurvefitError("Open one data file itself to take in its new rows."))
            return
        known = self._extents.get(source)

        def work() -> tuple[FileExtent, Analysis, FileExtent]:
            fresh = open_file(path, source.options, unedited.settings.columns.y)[0].analysis
            return known or extent_of(unedited), fresh, extent_of(fresh)

        def done(found: tuple[FileExtent, Analysis, FileExtent]) -> None:
            was, fresh, now = found
            if self._first.source != source:  # Undo or another reading came between
                self._seen = None
            elif fresh.source.sha256 != source.sha256:
                self._extents |= {source: was, fresh.source: now}
                self._take(was, fresh)
            elif not self.follow.isChecked():
                self._controller.hinted.emit(f"{path.name} has not changed.")

        self._reader.submit(work, done, self._stop)

    def _take(self, was: FileExtent, fresh: Analysis) -> None:
        try:
            after = grown(self._first, was, fresh)
        except CurvefitError as error:
            self._stop(error)
            return
        # All that is taken in while following, with no edit between, is one step to undo.
        gesture = self.follow if self.follow.isChecked() else None
        if self._controller.project.current:
            self._controller.edit_first("Reload", partial(grown, was=was, fresh=fresh))
        else:
            self._controller.edit("Reload", lambda _: after, gesture)

    def _stop(self, error: CurvefitError) -> None:
        text, path = str(error), self._documents.origin
        if self.follow.isChecked():
            self.follow.setChecked(False)
            text += " Follow file is now off."
        note = Note(text, "error")
        if isinstance(error, NotGrown) and isinstance(path, Path):
            reopen = "Open it as it is now", partial(self._documents.open, path)
            note = Note(f"{text} Your table is as it was.", "caution", (reopen,))
        self._controller.told.emit(note)
