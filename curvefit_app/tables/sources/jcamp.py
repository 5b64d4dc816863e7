"""A JCAMP-DX file's spectra become rows of x and y.

The format is that of McDonald and Wilks, Applied Spectroscopy 42 (1988) 151. It is unpacked here
because the `jcamp` package prints its failed checks and carries on, and misreads a line that
mixes the packed forms.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal, DecimalException

from curvefit_app import limits
from curvefit_app.errors import CurvefitError
from curvefit_app.progress import checkpoint
from curvefit_app.tables.sources.rows import SourceRow, make_row
from curvefit_app.tables.values.numbers import EXACT

_DATA = re.compile(r"^\s*##(?:XY ?DATA|XY ?POINTS|PEAK ?TABLE|DATA ?TABLE) *= *\(", re.M | re.I)
# E and e are also packed digits, so an exponent is known by its sign.
_TOKEN = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[Ee][-+]\d+)?|[@%A-Za-s]\d*\.?\d*|[^\s,;]")
# A letter stands for a sign and a first digit: of a value, of a difference, or of a repeat count.
_VALUES = dict(zip("ihgfedcba@ABCDEFGHI", range(-9, 10), strict=True))
_DIFFERENCES = dict(zip("rqponmlkj%JKLMNOPQR", range(-9, 10), strict=True))
_REPEATS = dict(zip("STUVWXYZs", range(1, 10), strict=True))
_MISSING = Decimal("NaN")

_Lines = Sequence[tuple[int, str]]
_Point = tuple[int, Decimal, Decimal]  # its line, x and y


def is_jcamp(head: str) -> bool:
    return head.lstrip().startswith("##") and bool(_DATA.search(head))


def spectrum_rows(text: str) -> list[SourceRow]:
    """For each spectrum a title, a header and a row for each point, numbered by its line."""
    rows: list[SourceRow] = []
    settings: dict[str, str] = {}
    for line, label, value, lines in _records(text):
        if label == "END":
            settings.clear()  # a block's factors are its own
        runs_on = value.endswith(",") and lines  # as a long list of variables does
        settings[label] = " ".join([value, *(text for _, text in lines)]) if runs_on else value
        form = value.replace(" ", "").upper()
        if label not in ("XYDATA", "XYPOINTS", "PEAKTABLE", "DATATABLE"):
            continue
        try:
            own = settings | _page_settings(form, settings) if "NTUPLES" in settings else settings
            points = _evenly_spaced(lines, own) if "++" in form else _listed(lines, form, own)
            factor = _setting(own, "YFACTOR", "1")
            body = [make_row(at, [_cell(x), _cell(y * factor)]) for at, x, y in points]
        except (DecimalException, ValueError, IndexError) as error:
            reason = error if type(error) is ValueError else "some of it is not numbers"
            raise CurvefitError(
                f"The JCAMP-DX spectrum from line {line} is damaged: {reason}."
            ) from error
        names = [own.get(f"{axis}UNITS") or axis.lower() for axis in "XY"]
        title = own.get("TITLE", "")
        rows += [make_row(line, cells) for cells in ([""], [title], [""], names)] + body
    return rows


def _records(text: str) -> Iterator[tuple[int, str, str, _Lines]]:
    """Each `##LABEL=value` with its line's number, and the lines that follow it."""
    records: list[tuple[int, str, str, list[tuple[int, str]]]] = []
    for number, whole in enumerate(text.split("\n"), 1):
        line = whole.partition("$$")[0].strip()
        if line.startswith("##"):
            label, _, value = line[2:].partition("=")
            records.append((number, re.sub(r"[-\s/_]", "", label).upper(), value.strip(), []))
        elif line and records:
            records[-1][3].append((number, line))
    return iter(records)


def _page_settings(form: str, settings: dict[str, str]) -> dict[str, str]:
    """The settings of a lone spectrum, for one page of several (NTUPLES).

    There each setting is a list with an entry for each variable, and the page's form names its two
    variables by their symbols, as in (X++(R..R)).
    """

    def entry(label: str, place: int) -> str:
        return "".join(settings.get(label, "").split(",")[place : place + 1]).strip()

    def heading(place: int) -> str:
        name, unit = entry("VARNAME", place), entry("UNITS", place)
        return f"{name} ({unit})" if name and unit else name or unit

    symbols = settings.get("SYMBOL", "").replace(" ", "").upper().split(",")
    used = re.findall(r"[A-Z]\d*", form)[:2]
    if len(used) < 2 or not {*used} <= {*symbols}:
        raise ValueError("##SYMBOL does not list the variables of its page")
    x, y = map(symbols.index, used)
    return {
        "TITLE": f"{settings.get('TITLE', '')} {settings.get('PAGE', '')}".strip(),
        "XUNITS": heading(x),
        "YUNITS": heading(y),
        "XFACTOR": entry("FACTOR", x),
        "YFACTOR": entry("FACTOR", y),
        "FIRSTX": entry("FIRST", x),
        "LASTX": entry("LAST", x),
        "NPOINTS": entry("VARDIM", x) or settings.get("NPOINTS", ""),
    }


def _setting(settings: dict[str, str], label: str, usual: str = "") -> Decimal:
    if not (text := settings.get(label) or usual):
        raise ValueError(f"it lacks ##{label}")
    return Decimal(text.replace(",", "."))


def _cell(value: Decimal) -> str:
    return EXACT + repr(float(value)) if abs(float(value)) < float("inf") else "?"


def _listed(lines: _Lines, form: str, settings: dict[str, str]) -> Iterator[_Point]:
    """Points written out in pairs, (XY..XY), or with a width as well, (XYW..XYW)."""
    size, factor = len(re.split(r"[.)]", form)[0]) - 1, _setting(settings, "XFACTOR", "1")
    for number, line in lines:
        checkpoint()
        cells = re.findall(r"[^\s,;()]+", line)
        for at in range(0, len(cells), size):
            x, y = (_MISSING if c == "?" else Decimal(c) for c in (cells[at], cells[at + 1]))
            yield number, x * factor, y


def _evenly_spaced(lines: _Lines, settings: dict[str, str]) -> Iterator[_Point]:
    """Points written as one x and several y to a line, (X++(Y..Y))."""
    first, last, count = (_setting(settings, name) for name in ("FIRSTX", "LASTX", "NPOINTS"))
    if count > limits.ROWS:
        raise ValueError(f"it claims more points than the limit of {limits.ROWS:,}")
    readings: list[tuple[int, Decimal]] = []
    checks = False  # after a difference, the next line begins by repeating the last y
    for number, line in lines:
        checkpoint()
        values, ends_in_difference = _unpacked(line, most=int(count) - len(readings) + 1)
        # Some programs close the table with a check of zero, whatever the last y was.
        if checks and values and values.pop(0) != readings[-1][1] and values:
            raise ValueError(f"line {number} does not continue from the line before")
        readings += [(number, value) for value in values]
        checks = ends_in_difference
    if len(readings) != count:
        raise ValueError(f"it has {len(readings):,} points, and ##NPOINTS says {count}")
    for at, (number, y) in enumerate(readings):
        yield number, first + (last - first) * at / max(1, int(count) - 1), y


def _unpacked(line: str, most: int) -> tuple[list[Decimal], bool]:
    """A line's y values, and whether the last was written as a difference."""
    values: list[Decimal] = []
    step = None
    for token in _TOKEN.findall(line)[1:]:
        letter, digits = token[0], token[1:]
        if letter in _REPEATS:
            if (count := int(f"{_REPEATS[letter]}{digits}")) > most - len(values) + 1:
                raise ValueError("it has more points than ##NPOINTS says")
            for _ in range(count - 1):
                values.append(values[-1] + (step or 0))
        elif letter in _DIFFERENCES:
            step = Decimal(f"{_DIFFERENCES[letter]}{digits}")
            values.append(values[-1] + step)
        else:
            step = None
            number = f"{_VALUES[letter]}{digits}" if letter in _VALUES else token
            values.append(_MISSING if token == "?" else Decimal(number))
    return values, step is not None
