"""Series that are written across, one to a line, become columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from curvefit_app import limits
from curvefit_app.tables.layout.row_profile import Profile, direction, is_count
from curvefit_app.tables.layout.scoring import AXIS
from curvefit_app.tables.sources.rows import SourceRow, count_lines, expanded, make_row
from curvefit_app.tables.values.numbers import EXACT, Mark, shown

_SCALE = re.compile(r"([_t]*)(?=(?:[m_]*[nud]){4})[nudm_]+t*")  # unknowns may follow standards
_NUMBERS = re.compile(r"_*t(?=(?:[m_]*n){5})[nm_]+")
_SHORT = re.compile(r"_*tn{3,}")
_READINGS = re.compile(r"[nm_]*")
_AMOUNT_UNIT = r"\b(?:pp[mb]|[pnuµμm]?(?:g|mol)/[mµμud]?l|(?-i:[pnuµμm]M))\b"
_AMOUNT = re.compile(
    rf"\b(?:[ck]on[cz](?:entra[tc]ion)?|dose|standards?|std)\b|{_AMOUNT_UNIT}", re.IGNORECASE
)
_NAMES_THE_LINES = re.compile(
    r"(?:sample|well|puits|name|id|rep|replicate|run)s?(?:[ _]?(?:name|id))?", re.IGNORECASE
)
_WELL = re.compile(r"([A-Z]{1,2}) ?(\d\d?)(?: .*)?")
_MOST_REPLICATES = 4  # lines that are only numbered, or have no name
_WAVELENGTH = re.compile(
    r"(?P<before>A|Abs|OD)?[ _]?(?P<number>\d{3,4}(?:[.,]\d+)?)(?P<unit> ?nm)?(?P<note> ?\(.*\))?"
)
_SPECTRUM = 20  # wavelengths, more than are ever picked one by one
_TOP_LINES = 4  # among which the scale is looked for


def transposed(
    heading: Sequence[SourceRow], names: SourceRow | None, body: Sequence[SourceRow], mark: Mark
) -> list[SourceRow]:
    """The new header and rows, or nothing if the table should stay as it is.

    Each line must be a name and then numbers. Two, or three long ones, can only be series. More
    may as well be a list of samples, unless one of the first is a scale, such as of times,
    wavelengths or concentrations. `heading` is all the header's rows, `names` among them.
    """
    if count_lines(body[: limits.COLUMNS]) >= limits.COLUMNS:
        return []
    top = heading.index(names) if names in heading else len(heading)
    lines = [row for row in (*heading[top:], *body) if row.pattern and not row.is_rule]
    if len(lines) < 2:
        return []
    if names and (spectra := _spectra(names, body)):
        return spectra
    if _lacks_labels(lines, mark):
        lines = [make_row(row.line, ["", *row.cells]) for row in expanded(lines)]
        return _turned(lines, 0, 1)
    few = len(lines) <= 3 and all(_NUMBERS.fullmatch(row.pattern) for row in lines)
    pair = len(lines) == 2 and all(_SHORT.fullmatch(row.pattern) for row in lines)
    if few or pair:
        return _turned(lines, 0, lines[0].pattern.rfind("t") + 1)
    for at, row in enumerate(lines[: min(_TOP_LINES, len(lines) - 1)]):
        if not ((found := _SCALE.fullmatch(row.pattern)) and found.end(1)):
            continue
        below = lines[at + 1 :]
        start = found.end(1)
        if start > 1 and row.cell(start - 1).casefold() == "blank":  # the lowest standard
            start -= 1
        named = all(r.pattern[:start].strip("_") for r in below) and "t" in below[-1].pattern
        replicates = (
            len(below) <= _MOST_REPLICATES
            and _AMOUNT.search(" ".join(row.cells[: start + 1]))
            and all(shown(r.cell(0)) in ("", str(number)) for number, r in enumerate(below, 1))
        )
        readings = all(_READINGS.fullmatch(r.pattern, start) for r in below)
        heads = row not in body
        if heads and _numbers_a_grid(row, start, below, mark):
            continue
        if (named or replicates) and readings and _is_scale(row, start, mark, at == 0, heads):
            return _turned(lines, at, start)
    return []


def _spectra(names: SourceRow, body: Sequence[SourceRow]) -> list[SourceRow]:
    """The spectra alone, where each line has one among a sample's name and other results."""
    if len(names.cells) <= _SPECTRUM:
        return []
    headings = [_WAVELENGTH.fullmatch(shown(cell)) for cell in names.cells]
    runs = groupby(range(len(headings)), lambda at: _spelling_of(headings[at]))
    columns = max((list(run) for spelt, run in runs if spelt), key=len, default=[])
    found = [heading for at in columns if (heading := headings[at])]
    scale = [float(heading["number"].replace(",", ".")) for heading in found]
    if len(set(scale)) < _SPECTRUM or not direction(scale):
        return []
    lines = list(expanded(body))
    marked = bool(found[0]["before"] or found[0]["unit"])
    has_results = any("n" in row.pattern[: columns[0]] for row in lines)
    labels = [
        at
        for at in range(columns[0])
        if all(row.pattern[at : at + 1] == "t" for row in lines)
        if len({row.cell(at) for row in lines}) == len(lines)
    ]
    beside = (names.pattern[at : at + 1] for at in (columns[0] - 1, columns[-1] + 1))
    goes_on = "n" in beside  # so it is a longer scale, such as cycles 99, 100, 101
    if not labels or not (marked or (has_results and not goes_on)):
        return []
    label = max(labels, key=lambda at: "name" in names.cell(at).casefold())
    corner = "Wavelength (nm)" if marked else ""
    rows = [make_row(names.line, [corner, *(row.cell(label) for row in lines)])]
    for at, value in zip(columns, scale, strict=True):
        rows.append(make_row(names.line, [EXACT + repr(value), *(row.cell(at) for row in lines)]))
    rows[-1].line = lines[-1].last_line
    return rows


def _spelling_of(heading: re.Match[str] | None) -> tuple[str, ...]:
    return heading.group("before", "unit", "note") if heading else ()


def _is_scale(row: SourceRow, start: int, mark: Mark, first: bool, heads: bool) -> bool:
    """Whether the values from `start` say when, or at what, the lines below were read."""
    values = Profile(row.pattern, mark).across(row)
    if _is_axis(row, start):
        return len(values) > 4 and (first or bool(direction(values)) or "d" in row.pattern)
    if not direction(values):
        return False
    return bool(_AMOUNT.search(" ".join(row.cells[: start + 1]))) or (
        heads and len(set(values)) > 4
    )


def _numbers_a_grid(row: SourceRow, start: int, below: Sequence[SourceRow], mark: Mark) -> bool:
    """Whether 1, 2, 3 count columns. They are amounts if a unit says so, and no letters follow."""
    values, label = Profile(row.pattern, mark).across(row), " ".join(row.cells[:start])
    if _is_axis(row, start) or not (is_count(values) and 0 < min(values) < max(values) <= 48):
        return False
    has_unit = re.search(_AMOUNT_UNIT, f"{label} {row.cell(start)}", re.IGNORECASE)
    return not has_unit or below[0].cell(start - 1) == "A" or len(below) > _MOST_REPLICATES


def _lacks_labels(lines: Sequence[SourceRow], mark: Mark) -> bool:
    """Whether a few lines of readings stand under a bare scale: amounts with units, or a sweep."""
    scale, below = lines[0], lines[1:]
    if count_lines(below) > _MOST_REPLICATES or not re.fullmatch("[nu]{4,}", scale.pattern):
        return False
    values = Profile(scale.pattern, mark).across(scale)
    is_sweep = len(set(values)) >= _SPECTRUM and not (is_count(values) and values[0] in (0, 1))
    is_scale = (is_sweep or _AMOUNT.search(scale.cells[-1])) and direction(values)
    return bool(is_scale) and all(_READINGS.fullmatch(row.pattern) for row in below)


def _turned(lines: Sequence[SourceRow], scale: int, start: int) -> list[SourceRow]:
    first, lines = lines[0].line, list(expanded(lines))
    nearest = Counter(row.cell(start - 1) for row in lines)
    names = []
    for at, row in enumerate(lines):
        name = shown(row.cell(start - 1))
        if at <= scale:  # there, `Well` or `Sample` heads the names of the other lines
            name = "" if _NAMES_THE_LINES.fullmatch(name := _label(row, start)) else name
        elif not name or nearest[name] != 1:
            name = _whole_name(row, start)
        names.append(name)
    if _AMOUNT.search(lines[scale].cell(start)):  # 5 mg/L
        names[scale] = names[scale] or "Concentration"
        if all(name in ("", str(number)) for number, name in enumerate(names[scale + 1 :], 1)):
            names[scale + 1 :] = [f"Reading {n}" for n in range(1, len(names) - scale)]
    rows = [make_row(first, names)]
    for column in range(start, max(len(row.pattern) for row in lines)):
        if (turned := make_row(first, [row.cell(column) for row in lines])).pattern:
            rows.append(turned)
    rows[-1].line = lines[-1].last_line  # so that the table is said to span these lines
    return rows


def _is_axis(row: SourceRow, start: int) -> bool:
    return bool(AXIS.match(_label(row, start)))


def _label(row: SourceRow, start: int) -> str:
    """The nearest cell before `start` that is not empty."""
    return next(filter(None, map(shown, reversed(row.cells[:start]))), "")


def _whole_name(row: SourceRow, start: int) -> str:
    """A line's well, or else all its cells before `start`."""
    name = " ".join(shown(cell) for cell in row.cells[:start] if cell)
    return well[1] + well[2] if (well := _WELL.fullmatch(name)) else name
