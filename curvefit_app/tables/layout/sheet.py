"""The rows of a text or of one sheet, with the tables that were found among them."""

from collections.abc import Sequence
from dataclasses import dataclass

from curvefit_app.tables.layout.finding import FoundTable, best_candidate
from curvefit_app.tables.reading import ReadOptions
from curvefit_app.tables.sources.rows import SourceRow, cut_before
from curvefit_app.tables.sources.splitting import Dialect
from curvefit_app.tables.values.numbers import Mark


@dataclass(frozen=True)
class SheetLayout:
    rows: Sequence[SourceRow]
    candidates: Sequence[FoundTable]
    mark: Mark = "."  # the likely decimal mark
    dialect: Dialect | None = None  # None for a workbook's cells
    commas_in_doubt: bool = False  # whether 12,5 could be one number or two
    ends_mid_line: bool = False
    unpacked: bool = False  # whether a line of the file gave several rows

    @property
    def weight(self) -> float:
        """The score of its best table, or 0."""
        return best_candidate(self.candidates).weight if self.candidates else 0


def with_cuts(rows: list[SourceRow], options: ReadOptions) -> list[SourceRow]:
    """The rows, with no run reaching across the first or the last line that the user gave."""
    for cut in filter(None, (options.first_line, options.last_line and options.last_line + 1)):
        rows = [part for row in rows for part in cut_before(row, cut)]
    return rows
