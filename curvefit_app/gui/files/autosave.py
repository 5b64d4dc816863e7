"""Unsaved work is written aside, and offered at the next start if the program did not end well."""

import json
import secrets
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from curvefit_app.errors import CurvefitError
from curvefit_app.gui.controller import Controller, Note
from curvefit_app.gui.files.documents import Documents, Opened
from curvefit_app.gui.workers import Runner
from curvefit_app.project.storage.project_file import SUFFIX, load_project, save_project

_SOON_MS = 2_000
_CELLS_A_MS = 100  # a larger table is written less often
_LATEST_MS = 120_000


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only a lock whose process has gone is stale
    return lock


def _remove(path: Path) -> None:
    for each in (path, path.with_suffix(".json")):
        with suppress(OSError):
            each.unlink()


def _about(path: Path) -> tuple[str, Path | None, str]:
    """The name that the window showed, where the project had been saved, and that revision."""
    try:
        name, saved_as, *revision = json.loads(path.with_suffix(".json").read_text())
    except (OSError, ValueError):
        return "a file", None, ""
    return name, Path(saved_as) if saved_as else None, "".join(revision)


class Autosave(QObject):
    def __init__(self, controller: Controller, documents: Documents, home: Path) -> None:
        super().__init__(documents)
        self._controller, self._documents, self._folder = controller, documents, home / "autosave"
        self._path = self._folder / (secrets.token_hex(8) + SUFFIX)
        self._lock = _lock_of(self._path)
        self._runner = Runner(controller.workers, "autosave")
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._write)
        self._has_warned = False
        controller.changed.connect(self._schedule)
        documents.renamed.connect(self._schedule)
        controller.history.cleanChanged.connect(self._schedule)

    def _schedule(self) -> None:
        table = self._controller.analysis.table
        if not self._timer.isActive():
            cells = table.row_count * len(table.columns)
            self._timer.start(min(_LATEST_MS, _SOON_MS + cells // _CELLS_A_MS))

    def _write(self, then: Path | None = None) -> None:
        """`then` is a recovered file, which goes once its work is safe under our own name."""
        documents = self._documents
        project, is_clean = self._controller.project, not documents.is_modified
        if self._controller.is_dragging and not then:
            self._schedule()
            return

        about = json.dumps([documents.name, str(documents.path or ""), documents.revision])

        def work() -> None:
            try:
                if is_clean:
                    _remove(self._path)
                    return
                self._folder.mkdir(0o700, parents=True, exist_ok=True)
                _ = self._lock.isLocked() or self._lock.tryLock(0)
                self._path.with_suffix(".json").write_text(about)
                save_project(project, self._path)
                if then:
                    _remove(then)
            except OSError as error:
                raise CurvefitError(f"Cannot write in {self._folder}: {error.strerror}.") from error

        self._runner.submit(work, lambda _: None, self._warn)

    def _warn(self, error: CurvefitError) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._controller.told.emit(
                Note(f"Autosave is not working, so save often. {error}", "caution")
            )

    def offer(self) -> None:
        """The newest work that no running window owns. Ignored, it is offered again next time."""
        with suppress(OSError):
            found = sorted((p.stat().st_mtime, p) for p in self._folder.glob(f"*{SUFFIX}"))
            orphans = [(t, p) for t, p in found if p != self._path and _lock_of(p).tryLock(0)]
            if orphans:
                moment, path = orphans[-1]
                when = f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M}"
                text = f"Unsaved work on {_about(path)[0]} was kept, from {when}."
                recover, discard = partial(self._recover, path), partial(self._discard, path)
                note = Note(text, "caution", (("Recover", recover), ("Discard", discard)))
                self._controller.told.emit(note)

    def _recover(self, path: Path) -> None:
        _, saved_as, revision = _about(path)
        self._documents.load(
            lambda: Opened(load_project(path), path=saved_as, revision=revision, saved=False),
            then=lambda: self._write(path),
        )

    def _discard(self, path: Path) -> None:
        _remove(path)
        self.offer()

    def end(self) -> None:
        """After the workers have stopped, when the user has saved the work or let it go."""
        self._timer.stop()
        _remove(self._path)
        self._lock.unlock()
