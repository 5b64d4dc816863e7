"""Opening and saving, with a question first whenever work would be lost."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from curvefit_app.analysis.chain.updating import all_up_to_date
from curvefit_app.analysis.examples import open_example
from curvefit_app.batch.files import files_to_stack
from curvefit_app.errors import CurvefitError
from curvefit_app.gui.controller import Controller, Note
from curvefit_app.gui.files.opening import (
    NO_CONTENTS,
    Whereabouts,
    opened_together,
    whereabouts,
    with_settings_of,
)
from curvefit_app.gui.files.opening import Opened as Opened
from curvefit_app.gui.files.opening import read as read
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.widgets.basics import finish_typing
from curvefit_app.gui.widgets.prompts import choose_paths, confirm
from curvefit_app.gui.workers import Runner
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.loading import method
from curvefit_app.project.loading.next_file import loses_work, read_again, with_choices_of
from curvefit_app.project.loading.opening import analysis_of, blank_analysis, is_source, open_file
from curvefit_app.project.plate.mapping import with_map
from curvefit_app.project.project import Project
from curvefit_app.project.several_files.opening import open_each, open_together, with_files
from curvefit_app.project.storage import project_file
from curvefit_app.project.storage.revision import ChangedOnDisk, revision_of, save_revision
from curvefit_app.tables.contents import Contents, contents_of
from curvefit_app.tables.groups import as_people_sort
from curvefit_app.tables.read import read_text
from curvefit_app.tables.reading import Reading, ReadOptions

_PROJECTS = f"Curvefit projects (*{project_file.SUFFIX})"
_IN_PLACE = 0.05


class Documents(QObject):
    replaced = Signal()  # another project is about to be shown
    renamed = Signal()
    method_opened = Signal(object)
    batch_wanted = Signal(object)  # files or folders
    unreadable = Signal(object)  # a file whose table was not found, for the reading dialog

    def __init__(self, controller: Controller, preferences: Preferences, window: QWidget) -> None:
        super().__init__(window)
        self.controller, self.preferences, self.window = controller, preferences, window
        self.origin: Path | str | None = None
        self.path: Path | None = None
        self.whereabouts: Whereabouts = {}
        self._opener = Runner(controller.workers, "open", "Opening the file")
        self._saver = Runner(controller.workers, "write", "Saving", queues=True)
        self.revision = ""
        self._contents: dict[ReadOptions, Contents] = {}  # of each reading, which Undo may restore
        self._saved: Project | None = None  # the work as it can be had again from the disk
        self._openings = 0  # tells a save that ends late whether its project is still open
        controller.history.cleanChanged.connect(self._note_clean)

    def _note_clean(self, is_clean: bool) -> None:
        if is_clean:
            self._saved = self.controller.project

    @property
    def is_modified(self) -> bool:
        """Whether closing would lose work."""
        if self.controller.history.isClean():
            return False
        return not self._saved or self._saved.unzoomed() != self.controller.project.unzoomed()

    @property
    def contents(self) -> Contents:
        if self.controller.analysis.link or not self.is_one_file:
            return NO_CONTENTS
        return self._contents.get(self.controller.analysis.source.options, NO_CONTENTS)

    @property
    def is_one_file(self) -> bool:
        """Whether the data are what `origin` holds, and no more."""
        return len(self.controller.analysis.dataset.sources) < 2

    @property
    def files(self) -> list[Path]:
        """The data files, or none if any of them was not opened in this window."""
        keys = [(s.name, s.sha256) for s in self.controller.analysis.dataset.sources]
        return (
            [self.whereabouts[key] for key in keys] if self.whereabouts.keys() >= set(keys) else []
        )

    @property
    def name(self) -> str:
        return self.path.name if self.path else self.controller.analysis.dataset.name or "Untitled"

    @property
    def stem(self) -> str:
        """How the names of projects, methods and exports begin."""
        sources = self.controller.analysis.dataset.sources
        if len(sources) > 1 and not self.path:
            return f"{Path(sources[0].name).stem or 'Untitled'} and {len(sources) - 1} more"
        return Path(self.name).stem

    @property
    def export_stem(self) -> str:
        """Each analysis of a chain has its own, so that their exports can share a folder."""
        project = self.controller.project
        title = re.sub(r"[^\w–+-]+", " ", project.titles[project.current])[:60].strip()
        return f"{self.stem} {title}".strip() if project.current else self.stem

    @property
    def folder(self) -> Path:
        own = self.path or self.origin
        return own.absolute().parent if isinstance(own, Path) else self.preferences.folder

    def choose_file(self) -> None:
        self.choose("Open data files or a project", self.open_all)

    def choose_more(self) -> None:
        self.choose("Add files", self.add)

    def choose_batch(self) -> None:
        self.choose("Files to fit", self.batch_wanted.emit)

    def choose(
        self, title: str, then: Callable[[Sequence[Path]], object], start: Path | None = None
    ) -> None:
        def chosen(*paths: Path) -> None:
            then(sorted(paths, key=lambda path: as_people_sort(path.name)))

        choose_paths(self.window, title, "several", start or self.folder, chosen)

    def open_all(self, paths: Sequence[Path]) -> None:
        if len(paths) > 1 or any(path.is_dir() for path in paths):
            self._open_several(paths)
        elif paths:
            self.open(paths[0])

    def _open_several(self, paths: Sequence[Path]) -> None:
        earlier, batch = self._earlier(), ("Run as a batch…", lambda: self.batch_wanted.emit(paths))

        def work() -> Opened:
            opened = opened_together(earlier, paths)
            return replace(opened, note=opened.note and replace(opened.note, buttons=(batch,)))

        self.load(work, lambda e: self.controller.told.emit(Note(str(e), "error", (batch,))))

    def add(self, paths: Sequence[Path]) -> None:
        """More curves beside those that are open, as a step that can be undone."""
        controller = self.controller
        choice = controller.project.analyses[0].settings.columns
        open_one = partial(open_file, options=controller.analysis.source.options, named_y=choice.y)
        opening = self._openings

        def work() -> tuple[list[Path], list[Analysis]]:
            files = files_to_stack(paths)
            return files, open_each(files, open_one)

        def done(found: tuple[list[Path], list[Analysis]]) -> None:
            if opening == self._openings:
                files, more = found
                self.whereabouts = {
                    **self.whereabouts,
                    **whereabouts([a.source for a in more], files),
                }
                controller.edit_first("Add files", lambda a: with_files(a, more), self._name_doubts)

        self._opener.submit(work, done, controller.report, wait=_IN_PLACE)

    def _name_doubts(self) -> None:
        if doubts := self.controller.project.analyses[0].dataset.doubts:
            self.controller.told.emit(Note(" ".join(d.message for d in doubts[-2:]), "caution"))

    def open(self, path: Path, options: ReadOptions | None = None) -> None:
        if path.suffix.lower() == method.SUFFIX:
            self.method_opened.emit(path)
            return
        earlier = self._earlier()

        def work() -> Opened:
            revision = revision_of(path) if project_file.is_project(path) else ""
            project, reading = open_file(path, options or ReadOptions())
            return (
                with_settings_of(earlier, project.analysis, path, reading)
                if reading
                else Opened(project, path=path, revision=revision)
            )

        def failed(error: CurvefitError) -> None:
            guide = "Say how to read it…", lambda: self.unreadable.emit(path)
            buttons = (guide,) if path.is_file() and not project_file.is_project(path) else ()
            self.controller.told.emit(Note(str(error), "error", buttons))

        self.load(work, failed)

    def paste(self) -> None:
        text, earlier = QGuiApplication.clipboard().text(), self._earlier()

        def work() -> Opened:
            if not text.strip():
                raise CurvefitError("The clipboard holds no text: copy some cells first.")
            reading = read_text(text)
            analysis = analysis_of(reading, "", ReadOptions())
            return replace(with_settings_of(earlier, analysis, text, reading), saved=False)

        self.load(work)

    def new(self) -> None:
        self.load(lambda: Opened(Project.of(blank_analysis())))

    def sample(self, key: str) -> None:
        self.load(lambda: Opened(Project.of(open_example(key))))

    def _earlier(self) -> Project | None:
        """The project whose settings may serve the next file. An untouched sample's do not."""
        is_own = self.origin or self.path or self.is_modified
        return self.controller.project if is_own else None

    def load(
        self,
        work: Callable[[], Opened],
        failed: Callable[[CurvefitError], None] | None = None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """What is open stays open until `work` has succeeded."""

        def done(opened: Opened) -> None:
            def take(unsaved: bool = False) -> None:
                self._take(replace(opened, saved=False) if unsaved else opened)
                then()

            finish_typing()
            if plate_map := opened.plate_map:
                self.controller.edit_first("Plate map", lambda first: with_map(first, plate_map))
            elif self.path or opened.path or loses_work(self.controller.project, opened.project):
                # Saving may change the very project that was just loaded.
                self.guard(take, partial(self.load, work, failed, then) if opened.path else None)
            else:
                take(unsaved=self.is_modified)  # the work goes along, and is still not saved

        def begin() -> None:
            self._opener.submit(work, done, failed or self.controller.report, wait=_IN_PLACE)

        self._once_saving_ends(begin)

    def _once_saving_ends(self, then: Callable[[], object]) -> None:
        """Wait for a save under way, since it changes `path` and `is_modified`."""
        self.controller.workers.after(self._saver.jobs, then)

    def _take(self, opened: Opened) -> None:
        controller, note = self.controller, opened.note
        self.origin, self.path, self.revision = opened.origin, opened.path, opened.revision
        self._openings += 1
        self.whereabouts = opened.files
        if isinstance(opened.origin, Path) and not opened.files:
            self.whereabouts = whereabouts([opened.project.analyses[0].source], [opened.origin])
        self._contents = {opened.project.analysis.source.options: opened.contents}
        if isinstance(own := opened.path or opened.origin, Path):
            self.preferences.keep_recent(own)
        self.replaced.emit()
        controller.open(opened.project, opened.saved)
        self._saved = opened.project if opened.saved else None
        self.renamed.emit()
        controller.hinted.emit("")
        if note and (fresh := opened.fresh):
            afresh = partial(controller.edit_project, "Start afresh", Project.of(fresh))
            note = replace(note, buttons=(*note.buttons, ("Start afresh", afresh)))
        if note:
            controller.told.emit(note)

    def guard(
        self, then: Callable[[], object], once_saved: Callable[[], object] | None = None
    ) -> None:
        """Go on once there is no unsaved work, or the user has let it go."""
        if not self.is_modified:
            then()
            return
        answers = {"Save": lambda: self.save(once_saved or then), "Discard": then}
        confirm(self.window, f"Save your work on {self.name} first?", answers)

    def reread(self, options: ReadOptions) -> None:
        """The same data under other reading options, as a step that can be undone."""
        files, origin = self.files, self.origin
        if origin is None or not (self.is_one_file or files):
            self.controller.report(
                CurvefitError("Open the data file itself to read it another way.")
            )
            return

        def work() -> Reading | Analysis:
            if len(files) > 1:
                return open_together(files, partial(open_file, options=options))
            return read(origin, options)

        def done(found: Reading | Analysis) -> None:
            if isinstance(found, Reading):
                self._contents[options] = contents_of(found, options)
                change = partial(read_again, reading=found, options=options)
            else:
                change = partial(with_choices_of, fresh=found)
            go = partial(self.controller.edit_first, "Read again", change)
            if self.controller.project.analyses[0].dataset.edited:
                confirm(
                    self.window, "Reading again drops your edits to the table.", {"Read again": go}
                )
            else:
                go()

        self._opener.submit(work, done, self.controller.report, wait=_IN_PLACE)

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        finish_typing()
        if self._saver.jobs:
            self._once_saving_ends(partial(self.save, then))
        elif self.path:
            self._write(self.path, then, replaces=self.revision)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        start = self.folder / (self.stem + project_file.SUFFIX)
        write = partial(self._write, then=then)
        choose_paths(self.window, "Save the project", "save", start, write, _PROJECTS)

    def check_not_source(self, path: Path) -> None:
        if not path.exists():
            return
        is_open = any(file.exists() and path.samefile(file) for file in self.whereabouts.values())
        if is_open or is_source(path, self.controller.analysis.dataset):
            raise CurvefitError(
                f"{path.name} is the data file itself, so it will not be overwritten."
            )

    def _write(self, path: Path, then: Callable[[], object], replaces: str | None = None) -> None:
        """`replaces` is the only revision that may be overwritten without a question."""
        controller, project, opening = self.controller, self.controller.project, self._openings

        def work() -> str:
            self.check_not_source(path)
            return save_revision(all_up_to_date(project), path, replaces)

        def done(revision: str) -> None:
            self.preferences.keep_recent(path)
            if opening != self._openings:
                return
            self.path, self.revision, self._saved = path, revision, project
            if controller.project is project:
                controller.history.setClean()
            else:  # the step that was marked as saved no longer matches the file
                controller.history.resetClean()
            self.renamed.emit()
            if not self.is_modified:
                then()

        def failed(error: CurvefitError) -> None:
            if isinstance(error, ChangedOnDisk) and opening == self._openings:
                answers = {
                    "Save As": partial(self.save_as, then),
                    "Overwrite": partial(self._write, path, then),
                }
                confirm(self.window, f"{error} Overwriting it loses those changes.", answers)
            else:
                controller.report(error)

        self._saver.submit(work, done, failed, wait=_IN_PLACE)
