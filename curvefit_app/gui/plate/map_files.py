"""Loading, pasting and saving a plate's map."""

from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from curvefit_app.analysis.roles.plate_layout import map_so_far
from curvefit_app.errors import CurvefitError
from curvefit_app.gui.controller import Controller, Note
from curvefit_app.gui.files.documents import Documents
from curvefit_app.gui.widgets.basics import action
from curvefit_app.gui.widgets.prompts import choose_paths
from curvefit_app.gui.workers import Runner
from curvefit_app.project.plate.mapping import with_map
from curvefit_app.project.plate.places import well_places
from curvefit_app.project.storage.atomic import replacing
from curvefit_app.tables.plates.maps import read_map
from curvefit_app.tables.plates.plate_map import grids_text
from curvefit_app.tables.read import text_of_file


class MapMenu(QMenu):
    def __init__(self, controller: Controller, documents: Documents, parent: QWidget) -> None:
        super().__init__(parent)
        self._controller, self._documents, self._parent = controller, documents, parent
        self._writer = Runner(controller.workers, "write", queues=True)
        self.addAction(action(self, "load_map", "&Load a map…", "", self._choose))
        self.addAction(action(self, "paste_map", "&Paste a map", "", self._paste))
        self.addAction(action(self, "save_map", "&Save the map…", "", self._save))

    def _choose(self) -> None:
        choose_paths(self._parent, "Load a plate map", "open", self._documents.folder, self._load)

    def _load(self, path: Path) -> None:
        self._controller.edit_rows(
            "Load a map", lambda analysis: with_map(analysis, read_map(text_of_file(path)))
        )

    def _paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        self._controller.edit_rows("Paste a map", lambda now: with_map(now, read_map(text)))

    def _save(self) -> None:
        controller, documents = self._controller, self._documents
        places = well_places(controller.analysis.table)
        if not places or not (plate_map := map_so_far(controller.analysis, places)).wells:
            controller.report(CurvefitError("There is no map yet: say what some wells hold."))
            return

        def write(path: Path) -> Note:
            documents.check_not_source(path)
            with replacing(path) as file:
                file.write(grids_text(plate_map).encode("utf-8-sig", errors="replace"))
            return Note(f"Saved the map as {path.name}.")

        def chosen(path: Path) -> None:
            self._writer.submit(lambda: write(path), controller.told.emit, controller.report)

        start = documents.folder / f"{Path(documents.name).stem} map.csv"
        choose_paths(self._parent, "Save the plate map", "save", start, chosen, "CSV (*.csv)")
