"""What the program remembers between runs."""

from pathlib import Path
from typing import Any

import msgspec
from PySide6.QtCore import QLocale, QSettings

from curvefit_app.errors import CurvefitError
from curvefit_app.project.settings import ExportChoices
from curvefit_app.setting import Record, check

_RECENT = 10


class Remembered(msgspec.Struct, frozen=True):
    recent: tuple[str, ...] = ()
    folder: str = ""
    appearance: str = "system"
    export: ExportChoices | None = None
    export_folder: str = ""  # empty for the data's own
    formulas: dict[str, str] = {}
    layout: dict[str, bytes] = {}


class Preferences:
    """Each is stored by itself, so that two windows do not undo each other's changes."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._store = QSettings(str(home / "preferences.ini"), QSettings.Format.IniFormat)
        self.now = self._read()

    def _read(self) -> Remembered:
        found = {}
        for field in msgspec.structs.fields(Remembered):
            try:
                text = str(self._store.value(field.name))
                value = msgspec.json.decode(text, type=field.type)
                if isinstance(value, Record):
                    check(value)
                found[field.name] = value
            except (
                msgspec.DecodeError,
                CurvefitError,
            ):  # never set, or damaged: the default serves
                continue
        return Remembered(**found)

    def keep(self, **changes: Any) -> None:
        for name, value in changes.items():
            self._store.setValue(name, msgspec.json.encode(value).decode())
        self._store.sync()
        self.now = self._read()

    def keep_recent(self, path: Path) -> None:
        name = str(path.absolute())
        if name.isprintable():  # a name in a foreign encoding cannot be stored as text
            others = [other for other in self.now.recent if other != name]
            self.keep(recent=[name, *others][:_RECENT], folder=str(Path(name).parent))

    @property
    def folder(self) -> Path:
        return Path(self.now.folder) if self.now.folder else Path.cwd()

    @property
    def export(self) -> ExportChoices:
        """At first, CSV as this computer's spreadsheet expects it."""
        if self.now.export:
            return self.now.export
        if QLocale().decimalPoint() == ",":
            return ExportChoices(delimiter=";", decimal=",")
        return ExportChoices()
