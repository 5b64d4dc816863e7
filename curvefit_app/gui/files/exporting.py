"""Results out of the window: to files, and to the clipboard. Both wait for the current fit."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec import structs
from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication, QImage

from curvefit_app.analysis.outcome import Outcome
from curvefit_app.batch.files import is_output
from curvefit_app.errors import CurvefitError, listing
from curvefit_app.export.csv_file import as_text
from curvefit_app.export.formats import FORMATS, Format, planned, write
from curvefit_app.fitting.estimates import profile_together
from curvefit_app.fitting.formula import Style
from curvefit_app.gui.controller import Note
from curvefit_app.gui.dialogs.export import ExportDialog
from curvefit_app.gui.dialogs.export_figure import figure_image
from curvefit_app.gui.files.documents import Documents
from curvefit_app.gui.regional import separator_in_formulas
from curvefit_app.gui.widgets.basics import action, finish_typing
from curvefit_app.gui.widgets.prompts import confirm, pop_up
from curvefit_app.gui.workers import Runner
from curvefit_app.presentation.equations.c_source import c_source
from curvefit_app.presentation.equations.formulas import equation_as
from curvefit_app.presentation.equations.short_equation import undetermined_note
from curvefit_app.presentation.sheets import fit_sheets
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.report_fields import for_another_file
from curvefit_app.project.storage.atomic import all_or_none

_Copy = Callable[[Outcome, ExportChoices], str | QImage]
_STYLES: dict[Style, str] = {
    "text": "Copy the equation",
    "excel": "Copy it as an Excel formula",
    "python": "Copy it as Python",
    "latex": "Copy it as LaTeX",
}


class Exporter(QObject):
    def __init__(self, documents: Documents) -> None:
        super().__init__(documents)
        controller = self._controller = documents.controller
        self._documents, self._preferences = documents, documents.preferences
        self._writer = Runner(controller.workers, "write", "The export", queues=True)
        self._copier = Runner(controller.workers, "write", "Copying")
        copies: dict[str, tuple[str, _Copy]] = {
            **{style: (label, partial(_equation, style)) for style, label in _STYLES.items()},
            "c": ("Copy it as a C function", lambda outcome, _: c_source(outcome)),
            "coefficients": ("Copy the coefficients", _table),
            "figure": ("Copy the figure", figure_image),
        }
        self.copies = [
            action(self, f"copy_{name}", label, "", partial(self._copy, make))
            for name, (label, make) in copies.items()
        ]

    def _copy(self, make: _Copy) -> None:
        choices, clipboard = self._preferences.export, QGuiApplication.clipboard()

        def work(outcome: Outcome) -> tuple[str | QImage, str]:
            profile_together(fit for _, fit in outcome.fitted)
            notes = (undetermined_note(fit) for _, fit in outcome.fitted)
            return make(outcome, choices), next(filter(None, notes), "")

        def put(found: tuple[str | QImage, str]) -> None:
            made, loose = found
            if isinstance(made, str):
                clipboard.setText(made)
            else:
                clipboard.setImage(made)
            self._controller.hinted.emit(
                f"Copied, with values that are {loose}." if loose else "Copied."
            )

        finish_typing()
        self._controller.when_current(
            lambda outcome: self._copier.submit(
                partial(work, outcome), put, self._controller.report, wait=0.05
            )
        )

    def ask(self) -> None:
        def show(outcome: Outcome) -> None:
            remembered = self._preferences.now.export_folder
            folder = Path(remembered) if remembered else self._documents.folder
            stem = self._documents.export_stem
            choices, workers = self._choices_for(outcome), self._controller.workers
            pop_up(
                ExportDialog(
                    self._documents.window,
                    outcome,
                    choices,
                    folder,
                    stem,
                    workers,
                    self._keep,
                    self._plan,
                )
            )

        finish_typing()
        self._controller.when_current(show)

    def _choices_for(self, outcome: Outcome) -> ExportChoices:
        """The last ones, without the lines of the heading that were about other data."""
        choices, dataset = self._preferences.export, outcome.analysis.dataset
        if (own := _fingerprint(outcome)) and own == self._preferences.now.export_data:
            return choices
        fields = for_another_file(choices.fields, dataset.offered_fields)
        return structs.replace(choices, fields=fields)

    def _keep(self, outcome: Outcome, choices: ExportChoices) -> None:
        self._preferences.keep(export=choices, export_data=_fingerprint(outcome))

    def _plan(self, dialog: ExportDialog, choices: ExportChoices, folder: Path, stem: str) -> None:
        """What is refused here is shown in the dialog, which stays open."""
        outcome = dialog.outcome
        if not (files := planned(outcome, choices, folder, stem)):
            raise CurvefitError("Tick at least one thing to export.")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for path in files:
                self._documents.check_not_source(path)
            # A table that is now empty is not written, so its earlier export would pass for new.
            ticked = (folder / (stem + FORMATS[key].ending) for key in choices.items)
            outdated = [path for path in ticked if path not in files and is_output(path)]
            present = [path.name for path in (*files, *outdated) if path.exists()]
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise CurvefitError(f"Cannot write in {folder}: {str(reason).lower()}.") from error

        def go() -> None:
            own = "" if folder == self._documents.folder else str(folder)
            self._keep(outcome, choices)
            self._preferences.keep(export_folder=own if own.isprintable() else "")
            dialog.accept()
            self._writer.submit(
                lambda: _write_all(files, outdated, outcome, choices),
                self._controller.told.emit,
                self._controller.report,
            )

        if present:
            verb = "is" if len(present) == 1 else "are"
            confirm(dialog, f"{listing(present)} {verb} already in {folder}.", {"Replace": go})
        else:
            go()


def _fingerprint(outcome: Outcome) -> str:
    return "".join(source.sha256[:16] for source in outcome.analysis.dataset.sources)


def _write_all(
    files: dict[Path, Format], outdated: list[Path], outcome: Outcome, choices: ExportChoices
) -> Note:
    with all_or_none() as whole:
        write(files, outcome, choices)
        for path in outdated:
            whole.remove(path)
    folder = next(iter(files)).parent
    show = "Show folder", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder)))
    return Note(
        f"Exported {listing([path.name for path in files], 3)} to {folder}.", "info", (show,)
    )


def _equation(style: Style, outcome: Outcome, choices: ExportChoices) -> str:
    return equation_as(outcome, style, choices.decimal, separator_in_formulas(choices))


def _table(outcome: Outcome, choices: ExportChoices) -> str:
    return as_text(fit_sheets.coefficients(outcome), "\t", choices.decimal)
