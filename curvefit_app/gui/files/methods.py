"""Saving the settings as a method, and applying one to the open file."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from curvefit_app.analysis.chain.updating import Analyser, with_chain
from curvefit_app.gui.controller import Note
from curvefit_app.gui.files.documents import Documents, read
from curvefit_app.gui.widgets.basics import finish_typing
from curvefit_app.gui.widgets.prompts import choose_paths
from curvefit_app.gui.workers import Runner
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.loading import method
from curvefit_app.project.loading.next_file import read_again, read_for
from curvefit_app.project.project import Project
from curvefit_app.tables.reading import ReadOptions

KINDS = f"Curvefit methods (*{method.SUFFIX});;All files (*)"


class Methods:
    def __init__(self, documents: Documents) -> None:
        controller = self._controller = documents.controller
        self._documents, self._preferences = documents, documents.preferences
        self._runner = Runner(controller.workers, "write", queues=True)
        documents.method_opened.connect(self.apply)

    def save(self) -> None:
        finish_typing()
        start = self._documents.folder / (self._documents.stem + method.SUFFIX)
        choose_paths(self._documents.window, "Save the method", "save", start, self._write, KINDS)

    def _write(self, path: Path) -> None:
        made = method.method_of_project(self._controller.project, self._preferences.export)

        def work() -> Note:
            self._documents.check_not_source(path)
            method.save_method(made, path)
            return Note(f"Saved the method as {path.name}.")

        def done(note: Note) -> None:
            self._preferences.keep_method(path)
            self._controller.told.emit(note)

        self._runner.submit(work, done, self._controller.report)

    def start_with(self, path: Path, folder: Path | None = None) -> None:
        """Ask for the data files, and open them by the method."""

        def chosen(files: Sequence[Path]) -> None:
            self._preferences.keep_method(path)
            self._documents.open_all([*files, path])

        self._documents.choose(f"Data files to fit with {path.stem}", chosen, folder)

    def choose(self) -> None:
        choose_paths(
            self._documents.window,
            "Apply a method",
            "open",
            self._documents.folder,
            self.apply,
            KINDS,
        )

    def apply(self, path: Path) -> None:
        def use(found: method.Method) -> None:
            self._preferences.keep_method(path)
            self._use(found)

        if self._controller.is_open:
            self._runner.submit(lambda: method.load_method(path), use, self._controller.report)
        else:  # as when the method's file is double-clicked
            self.start_with(path, path.absolute().parent)

    def _use(self, found: method.Method) -> None:
        origin = self._documents.origin if self._documents.is_one_file else None
        wanted = found.reading

        def change(analysis: Analysis) -> Analysis:
            reads_otherwise = wanted not in (ReadOptions(), analysis.source.options)
            if origin and reads_otherwise and not analysis.dataset.edited:
                analysis = read_again(analysis, *read_for(found, partial(read, origin)))
            return method.apply_method(found, analysis)

        def chain(project: Project, analyser: Analyser) -> Project:
            return with_chain(Project.of(change(project.analyses[0])), found, analyser)

        keep = partial(self._preferences.keep_export_of_method, found.export)
        if found.then:
            self._controller.rework("Apply a method", chain, keep)
        else:
            self._controller.edit_first("Apply a method", change, keep)
