"""Names that a preamble lists, in place of a line over the columns."""

import re
from collections.abc import Sequence

from curvefit_app.tables.layout.header import Header, split_into_names
from curvefit_app.tables.sources.rows import SourceRow, make_row

_NUMBERED = re.compile(
    r"\W*(?:col(?:umn)?|sig(?:nal)?|field|name)[ ._#]*(\d{1,4})[ :=.)-]+(\S.*)", re.IGNORECASE
)
_ANNOUNCED = re.compile(r"\W*(?:columns|fields|column names) ?[:=]\s*(\S.*)", re.IGNORECASE)
_DECLARED = re.compile(r"_[a-z][\w.]*", re.IGNORECASE)
_LONGEST = 2000  # characters


def with_listed_names(header: Header, preamble: Sequence[SourceRow], width: int) -> Header:
    """The header, with names from a list in the preamble that has one for each column."""
    own = header.names
    is_listed = own is not None and bool(_NUMBERED.fullmatch(_text(own)))
    if width < 2 or (own and not (is_listed or own.is_comment)):
        return header
    numbered = [found for row in preamble if (found := _NUMBERED.fullmatch(_text(row)))]
    if is_listed and len({found[1] for found in numbered}) > 1:
        header = Header()
    if names := _announced(preamble, width) or (
        not header.names and (_in_order(numbered, width) or _declared(preamble, width))
    ):
        return Header(make_row(preamble[0].line, names), header.units, height=header.height)
    return header


def _text(row: SourceRow) -> str:
    return (row.text or " ".join(row.cells))[:_LONGEST].replace("\t", " ").strip(" ,;")


def _in_order(numbered: Sequence[re.Match[str]], width: int) -> list[str]:
    """`Column 2: Mass`, counted from 0 or from 1."""
    places = [int(found[1]) for found in numbered]
    whole = places in ([*range(width)], [*range(1, width + 1)])
    return [found[2] for found in numbered] if whole else []


def _announced(preamble: Sequence[SourceRow], width: int) -> list[str] | None:
    """`# columns: time mass`."""
    lists = [found[1] for row in preamble if (found := _ANNOUNCED.fullmatch(_text(row)))]
    return split_into_names(make_row(0, lists[-1:]), width) if lists else None


def _declared(preamble: Sequence[SourceRow], width: int) -> list[str]:
    """`_pressure`, one to a line directly above the data, as crystallographers have it."""
    texts = [_text(row) for row in preamble[-width - 1 :]]
    marked = [bool(_DECLARED.fullmatch(text)) for text in texts]
    return [text[1:] for text in texts[1:]] if marked == [False, *[True] * width] else []
