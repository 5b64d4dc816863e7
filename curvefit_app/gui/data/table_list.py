"""The list of a file's sheets and tables, shown only when there are several."""

from PySide6.QtWidgets import QWidget

from curvefit_app.gui.controller import Controller
from curvefit_app.gui.files.documents import Documents
from curvefit_app.gui.widgets.basics import as_tip, picker


def table_list(controller: Controller, documents: Documents) -> QWidget:
    control = picker("table_list", "Table", "")

    def show() -> None:
        contents = documents.contents
        control.offer(contents.choices)
        control.show_value(contents.shown)
        control.setToolTip(as_tip(f"{control.currentText()}\nThe file has other tables too."))

    def choose(place: int) -> None:
        options = documents.contents.choices[place][0]
        show()  # it names the table on show, until the other has been read
        if options != documents.contents.shown:
            documents.reread(options)

    control.activated.connect(choose)
    controller.changed.connect(show)
    return control
