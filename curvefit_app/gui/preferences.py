"""What the program remembers between runs."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import structs
from PySide6.QtCore import QLocale, QSettings

from curvefit_app.errors import CurvefitError
from curvefit_app.gui.regional import local_choices
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.setting import Record, check

_RECENT = 10
_LETTER_COUNTRIES = QLocale.Country.UnitedStates, QLocale.Country.Canada, QLocale.Country.Mexico


class Remembered(msgspec.Struct, frozen=True):
    recent: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    folder: str = ""
    appearance: str = "system"
    export: ExportChoices | None = None
    export_folder: str = ""  # empty for the data's own
    export_data: str = ""  # a fingerprint of the data that the report's heading was typed for
    formulas: dict[str, str] = {}
    layout: dict[str, bytes] = {}


def _first_among(path: Path, names: tuple[str, ...]) -> list[str]:
    """Empty for a name in a foreign encoding, which cannot be stored as text."""
    name = str(path.absolute())
    return [*dict.fromkeys([name, *names])][:_RECENT] if name.isprintable() else []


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
            except (msgspec.DecodeError, CurvefitError):
                continue  # never set, or damaged: the default serves
        return Remembered(**found)

    def keep(self, **changes: Any) -> None:
        for name, value in changes.items():
            self._store.setValue(name, msgspec.json.encode(value).decode())
        self._store.sync()
        self.now = self._read()

    def keep_recent(self, path: Path) -> None:
        if names := _first_among(path, self.now.recent):
            self.keep(recent=names, folder=str(Path(names[0]).parent))

    def keep_method(self, path: Path) -> None:
        if names := _first_among(path, self.now.methods):
            self.keep(methods=names)

    @property
    def folder(self) -> Path:
        return Path(self.now.folder) if self.now.folder else Path.cwd()

    @property
    def export(self) -> ExportChoices:
        """At first, CSV as this computer's spreadsheet expects it."""
        if self.now.export:
            return self.now.export
        paper = "letter" if QLocale().territory() in _LETTER_COUNTRIES else "a4"
        return structs.replace(local_choices(), paper=paper)

    def keep_export_of_method(self, export: ExportChoices) -> None:
        """The user's own heading and logo stay, where the method has none."""
        own = self.export
        fields = own.with_fields(export.fields).fields
        self.keep(export=structs.replace(export, fields=fields, logo=export.logo or own.logo))
