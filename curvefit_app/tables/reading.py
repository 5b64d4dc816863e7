"""What a reader is told, and what it reports beside the table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from curvefit_app.tables.table import Table

RAW_LINES = 400
Clock = Literal["h:mm", "m:ss"]


class ReadOptions(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Overrides of the reader's guesses. None leaves a guess to the reader."""

    encoding: str | None = None
    delimiter: str | None = None  # one character; " " means runs of spaces
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    clock: Clock | None = None  # what 0:30 is
    sheet: str | None = None  # a name, or a number from 1
    table: int | None = None  # a number from 1, in the file's order
    header_rows: int | None = None  # lines of names and units above the data; 0 for none
    first_line: int | None = None  # of the data, from 1
    last_line: int | None = None
    no_plate: bool = False  # a grid of wells is read as an ordinary table


class Choice(Struct, frozen=True):
    """One honest reading of a doubtful column, and the options that select it."""

    label: str
    example: str
    options: ReadOptions


class Doubt(Struct, frozen=True):
    """Why some columns must not be fitted as read. With no choices, they are ruined."""

    columns: tuple[str, ...]
    message: str
    choices: tuple[Choice, ...] = ()


@dataclass(frozen=True)
class Reading:
    """A table and how it was found."""

    table: Table
    used: ReadOptions  # every guess filled in
    summary: str  # one line: how it was read and what was skipped
    doubts: tuple[Doubt, ...] = ()
    sheets: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()  # a description of each table in the file or sheet
    axes: tuple[str, str] | None = None  # a plate's x and y, which its layout settles
    raw_head: str = ""  # the first few hundred lines as they are in the file
    sha256: str = ""  # of the bytes that were read
    table_lines: tuple[int, int] | None = None  # its first and last, before any override cuts it
    other_sheets: tuple[str, ...] = ()  # the visible ones, less any that were seen to hold no table
    joined_sheets: tuple[str, ...] = ()  # those that gave a plate its layout
    sheet_titles: Callable[[], Mapping[str, str]] = dict  # called only to list them, as it is slow

    @property
    def unused(self) -> tuple[str, ...]:
        """The file's other tables and sheets, as a user would name them."""
        tables = enumerate(self.tables, 1)
        return (
            *(f"table {number} ({text})" for number, text in tables if number != self.used.table),
            *(f"sheet “{name}”" for name in self.other_sheets if name not in self.joined_sheets),
        )
