"""The report's part of the Export dialog: its heading, logo and paper."""

from collections.abc import Callable
from pathlib import Path

from msgspec import structs
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from curvefit_app.errors import CurvefitError
from curvefit_app.export.logo import read_logo
from curvefit_app.gui.widgets.basics import button, named, picker, plain, row
from curvefit_app.gui.widgets.prompts import choose_paths
from curvefit_app.project.export_choices import PAPERS, ExportChoices
from curvefit_app.project.report_fields import COMMENT, LONGEST_TEXT


class ReportForm(QWidget):
    def __init__(
        self,
        choices: ExportChoices,
        offered: dict[str, str],
        folder: Path,
        tell: Callable[[CurvefitError | None], None],
    ) -> None:
        """`offered` is what the file says. `tell` shows why a logo was refused."""
        super().__init__()
        self._offered, self._logo, self._folder, self._tell = offered, choices.logo, folder, tell
        texts = offered | dict(choices.fields)
        texts[COMMENT] = texts.pop(COMMENT)  # last, on a line of its own
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        self._lines = {}
        for place, (name, text) in enumerate(texts.items()):
            line = QLineEdit(text, maxLength=LONGEST_TEXT, cursorPosition=0)
            key = f"report_{name.lower().replace(' ', '_')}"
            self._lines[name] = named(line, key, name, "It stands in the report's heading.")
            down, across = ((place + 1) // 2, 0) if name == COMMENT else divmod(place, 2)
            grid.addWidget(plain(name), down, 2 * across)
            grid.addWidget(line, down, 2 * across + 1, 1, 3 if name == COMMENT else 1)
        self._paper = picker("report_paper", "Paper", "The size of its pages.", PAPERS.items())
        self._paper.show_value(choices.paper)
        self._choose = button("report_logo", "Logo…", "A PNG or JPEG for the heading.", self._ask)
        self._remove = button("report_no_logo", "No logo", "", lambda: self._show_logo(b""))
        last = grid.rowCount()
        grid.addWidget(plain("Paper"), last, 0)
        grid.addLayout(row(self._paper, self._choose, self._remove, None), last, 1, 1, 3)
        self._show_logo(choices.logo)

    def _ask(self) -> None:
        kinds = "Pictures (*.png *.jpg *.jpeg)"
        choose_paths(self, "Logo", "open", self._folder, self._load, kinds)

    def _load(self, path: Path) -> None:
        try:
            self._show_logo(read_logo(path))
        except CurvefitError as error:
            self._tell(error)
        else:
            self._tell(None)

    def _show_logo(self, logo: bytes) -> None:
        self._logo, picture = logo, QPixmap()
        picture.loadFromData(logo)
        self._choose.setIcon(QIcon(picture))
        self._remove.setHidden(not logo)

    def applied(self, choices: ExportChoices) -> ExportChoices:
        """Only what differs from the file's offer is kept, so that no other file inherits that."""
        texts = {name: line.text().strip() for name, line in self._lines.items()}
        fields = tuple((n, text) for n, text in texts.items() if text != self._offered.get(n, ""))
        return structs.replace(choices, fields=fields, logo=self._logo, paper=self._paper.value)
