"""A method run over many files. A click on a row of the summary opens that fit."""

from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path

from msgspec import structs
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QWidget

from curvefit_app.analysis.chain.updating import with_chain
from curvefit_app.batch.output_folder import RECORD
from curvefit_app.batch.rows import FAILED
from curvefit_app.batch.run import BatchSummary, files_in, open_with_method, run_batch
from curvefit_app.errors import CurvefitError
from curvefit_app.gui.controller import Controller, Note
from curvefit_app.gui.files.documents import Documents, Opened
from curvefit_app.gui.files.methods import KINDS
from curvefit_app.gui.files.opening import opened_as_trend
from curvefit_app.gui.preferences import Preferences
from curvefit_app.gui.results.sheet_view import SheetView
from curvefit_app.gui.status_bar import Progress
from curvefit_app.gui.widgets.basics import NoteBox, button, column, named, plain, row
from curvefit_app.gui.widgets.prompts import FolderField, choose_paths, confirm
from curvefit_app.gui.workers import Runner
from curvefit_app.project.loading.method import Method, load_method, method_of_project
from curvefit_app.project.project import Project


class BatchDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        controller: Controller,
        preferences: Preferences,
        documents: Documents,
        paths: Sequence[Path],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Run over files")
        named(self, "batch_dialog", self.windowTitle())
        self._controller, self._preferences, self._documents = controller, preferences, documents
        self._paths = paths
        self._runner = Runner(controller.workers, "batch", "The batch")
        self._method_path: Path | None = None
        self._ran: tuple[Method, BatchSummary] | None = None
        self._method = plain(
            "The window's settings and export choices" if controller.is_open else "None yet"
        )
        home = paths[0] if len(paths) == 1 and paths[0].is_dir() else paths[0].parent
        names = (
            home / ("Curvefit results" if n == 1 else f"Curvefit results {n}") for n in count(1)
        )
        self._folder = FolderField(
            "batch_folder", next(name for name in names if not name.exists())
        )
        self._run = button("batch_run", "Run", "Fit every file and write the results.", self._check)
        self._run.setDefault(True)
        label = "Write each file's exports too, not only the summary"
        self._each = named(QCheckBox(label), "batch_exports", label, "Figures take the most time.")
        self._each.setChecked(True)
        self._note = NoteBox("batch_note")
        self._view = SheetView("batch_summary", "Summary", preferences)
        self._view.setSelectionBehavior(self._view.SelectionBehavior.SelectRows)
        self._view.clicked.connect(self._open)
        self._view.activated.connect(self._open)
        choose = button("batch_method", "Choose a method…", "Use a saved method.", self._choose)
        form = QFormLayout()
        what = str(paths[0]) if len(paths) == 1 else f"{len(paths):,} items in {home}"
        form.addRow("Files", plain(what, wrap=True))
        form.addRow("Method", row(self._method, None, choose))
        form.addRow("Results in", self._folder)
        form.addRow("", self._each)
        close = button("cancel", "Close", "Close this window, and stop the batch.", self.reject)
        tip = "Plot a result from run to run, with its mean and ±2 and ±3 SD."
        self._trend = button("batch_trend", "Show the trend", tip, self._open_trend)
        self._trend.hide()
        progress = Progress(controller.workers, "batch_progress", self._runner)
        layout = column(
            form,
            self._note,
            self._view,
            row(progress, None, self._trend, self._run, close),
            margin=12,
            gap=10,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.resize(760, 440)
        self.finished.connect(self._runner.cancel)

    def _choose(self) -> None:
        def chosen(path: Path) -> None:
            self._method_path = path
            self._method.setText(path.name)

        choose_paths(self, "Choose a method", "open", self._documents.folder, chosen, KINDS)

    def _check(self) -> None:
        out = self._folder.path
        if not (self._method_path or self._controller.is_open):
            self._fail(
                CurvefitError("Choose a method, or first fit one of the files in the window.")
            )
        elif any(True for _ in out.glob(RECORD)):
            confirm(self, f"{out} holds the results of an earlier batch.", {"Replace": self._start})
        else:
            self._start()

    def _start(self) -> None:
        path, paths, out = self._method_path, self._paths, self._folder.path
        only_summary = not self._each.isChecked()
        own = method_of_project(self._controller.project, self._preferences.export)

        def work() -> tuple[Method, BatchSummary]:
            method = load_method(path) if path else own
            if only_summary:
                method = structs.replace(method, export=structs.replace(method.export, items=()))
            return method, run_batch(method, files_in(paths), out)

        self._run.setEnabled(False)
        self._view.set_faded(True)
        self._note.show_note(None)
        self._runner.submit(work, self._show, self._fail)

    def _show(self, ran: tuple[Method, BatchSummary]) -> None:
        self._ran, summary = ran, ran[1]
        self._run.setEnabled(True)
        self._view.show_sheet(summary.sheet)
        self._trend.setVisible(len(_fitted_files(summary)) > 1)
        text = f"{summary.sheet.row_count - summary.failed:,} fitted, {summary.failed:,} failed."
        if summary.failed_runs:
            text += f" The run fails its limits in {summary.failed_runs:,} of those fitted."
        text += " Click a row to open its fit."
        self._note.show_note(Note(text, "caution" if summary.sheet.flags.any() else "info"))

    def _fail(self, error: CurvefitError) -> None:
        self._run.setEnabled(True)
        self._note.show_note(Note(str(error), "error"))

    def _open_trend(self) -> None:
        if self._ran:
            work = partial(opened_as_trend, self._ran[0], _fitted_files(self._ran[1]))
            self._documents.load(work, self._fail, then=self.accept)

    def _open(self, index: QModelIndex) -> None:
        if self._ran:
            method, path = self._ran[0], self._ran[1].files[index.row()]

            def work() -> Opened:
                return Opened(with_chain(Project.of(open_with_method(method, path)), method), path)

            self._documents.load(work, self._fail)


def _fitted_files(summary: BatchSummary) -> list[Path]:
    statuses = summary.sheet.columns[summary.sheet.header.index("Status")][:]
    pairs = zip(summary.files, statuses, strict=True)
    return list(dict.fromkeys(file for file, status in pairs if status != FAILED))
