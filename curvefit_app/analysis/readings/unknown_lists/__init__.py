"""Lists of unknowns: typed, pasted or loaded. A file is first turned into text, so one set of
rules reads them all. What could be read in two ways is refused, with the way to say it.

The reader of data files is not used. It searches for a table and skips odd lines, whereas here
an odd line, such as a sample that read OVER, must not go missing.
"""

import re
from pathlib import Path

from curvefit_app.analysis.readings.unknown_lists.columns import CurveNames, unknowns_in
from curvefit_app.analysis.readings.unknown_lists.lines import split
from curvefit_app.errors import CurvefitError
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.columns import column_of, name_of
from curvefit_app.project.records import Unknown
from curvefit_app.tables.groups import groups_of
from curvefit_app.tables.read import text_of_file
from curvefit_app.tables.values.typed import decimal_of

__all__ = ["CurveNames", "curve_names_of", "unknowns_from_file", "unknowns_from_text"]

_POINT_OR_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d\d[1-9]")


def curve_names_of(analysis: Analysis) -> CurveNames:
    chosen = analysis.settings.columns
    group = column_of(analysis.table, chosen.group) if chosen.group else None
    return CurveNames(
        y=tuple(name_of(analysis.table, y) for y in chosen.y),
        y_ids=chosen.y,
        replicates=chosen.replicate_columns,
        group_column=group.name if group else None,
        groups=tuple(groups_of(group)[0]) if group else (),
        decimal=analysis.source.decimal,
    )


def unknowns_from_text(text: str, curves: CurveNames) -> tuple[Unknown, ...]:
    header, columns = split(text, curves.y)
    words = [word for column in columns for cell in column for word in re.split(r"[,;]? |;", cell)]
    decimal = decimal_of(words, curves.decimal)
    # A workbook's numbers arrive with a point, even beside cells typed with a decimal comma.
    if decimal == "," and (word := next(filter(_POINT_OR_THOUSANDS.fullmatch, words), None)):
        raise CurvefitError(
            f"Among decimal commas, {word} could be {word.replace('.', ',')} or "
            f"{word.replace('.', '')}: write every number with the same decimal mark."
        )
    return unknowns_in(header, columns, curves, decimal)


def unknowns_from_file(path: Path, curves: CurveNames) -> tuple[Unknown, ...]:
    """A text file, or a workbook."""
    return unknowns_from_text(text_of_file(path), curves)
