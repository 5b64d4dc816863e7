"""A dataset: a table, with where it came from and the formulas of its computed columns."""

from dataclasses import dataclass
from typing import Literal

from curvefit_app.errors import listing
from curvefit_app.fitting.spec import Record
from curvefit_app.project.report_fields import Fields, offered
from curvefit_app.tables.guess.cautions import Caution
from curvefit_app.tables.plates.plate_map import PlateMap
from curvefit_app.tables.reading import Doubt, ReadOptions
from curvefit_app.tables.table import Table

FILE = "(file)"
"""The id of the column that names each row's file, in a table of several."""


class Computed(Record, frozen=True):
    """A column that follows a formula of other columns. Both use the columns' present names."""

    name: str
    formula: str


class Source(Record, frozen=True):
    """One file, or pasted text, and how it was read."""

    name: str = ""
    sha256: str = ""
    options: ReadOptions = ReadOptions()  # only what the user overrode
    summary: str = ""
    decimal: Literal[".", ","] = "."  # the file's mark, which settles a typed 1,234
    doubts: tuple[Doubt, ...] = ()
    table_lines: tuple[int, int] | None = None  # as in `Reading`
    unused: tuple[str, ...] = ()  # the file's other tables and sheets
    label: str = ""  # what its rows have in the column of files, if there are several
    date: str = ""  # of the run, as it is written in the file's name or above its table
    fields: Fields = ()  # what the lines above its table offer for a report's heading
    cautions: tuple[Caution, ...] = ()  # about the first guess at its columns


@dataclass(frozen=True)
class Dataset:
    table: Table
    sources: tuple[Source, ...] = ()  # none for a typed table
    computed: tuple[Computed, ...] = ()
    edited: bool = False  # the table is no longer just what its sources hold
    plate_map: PlateMap | None = None  # as it was applied; `plate.mapping.map_of` has later edits

    @property
    def name(self) -> str:
        """Of its file or files; "" for typed or pasted data."""
        names = [source.name for source in self.sources if source.name]
        return listing(names) if len(names) < 3 else f"{names[0]} and {len(names) - 1:,} more files"

    @property
    def offered_fields(self) -> dict[str, str]:
        return offered(source.fields for source in self.sources)

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        return tuple(doubt for source in self.sources for doubt in source.doubts)
