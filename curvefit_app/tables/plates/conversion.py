"""The text of a table of wells becomes numbers, by the rules of any other table."""

from curvefit_app.tables.assembly import check_columns
from curvefit_app.tables.layout.column_names import distinct_names
from curvefit_app.tables.plates.joining import WellTable
from curvefit_app.tables.reading import ReadOptions
from curvefit_app.tables.table import Table
from curvefit_app.tables.values.columns import ColumnConverter
from curvefit_app.tables.values.pieces import pieces_of
from curvefit_app.tables.values.raw_column import LineNumbers, RawColumn


def convert(
    found: WellTable, delimiter: str | None, options: ReadOptions
) -> tuple[Table, ColumnConverter]:
    """The table, and the converter that remembers its doubts. A workbook has no `delimiter`."""
    check_columns(len(found.columns))
    blank = [""] * len(found.columns)
    names = distinct_names([column.name for column in found.columns], blank)
    raws = [
        RawColumn(name, pieces_of(column.cells))
        for name, column in zip(names, found.columns, strict=True)
    ]
    lines = LineNumbers([found.lines], "line" if delimiter else "row")
    converter = ColumnConverter(delimiter, options, lines)
    return Table(tuple(converter.columns(raws, blank))), converter
