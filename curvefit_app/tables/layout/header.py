"""Which of the lines above a table's data hold its names, its units and its groups."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from curvefit_app.tables.guess.headings import meanings_of_name
from curvefit_app.tables.layout.row_profile import Profile, direction, numbers_replicates
from curvefit_app.tables.sources.rows import SourceRow, make_row
from curvefit_app.tables.values.patterns import value_pattern

_BASE = (
    r"(?:[fpnuµμmcdhkKMG]?(?:m|g|s|A|V|W|J|N|L|l|M|S|Hz|Pa|mol|Ohm|ohm|Ω|bar|eV|Nm|Bq|Gy|Sv|Oe|emu|cal|Ah|Wh|AU|Torr|Da)"
    r"|[pnuµμm][FHTC]|[°º]? ?[CFK]|[Dd]eg(?:rees?)?\.? ?[CFK]?|°|%(?: ?\w{1,3})?|h|d|Å|1(?=/)"
    r"|(?i:[mnu]?sec(?:ond)?s?|min(?:ute)?s?|hrs?|hours?|days?|volts?|amp(?:ere)?s?|watts?|ohms?|counts?"
    r"|cts|cps|pp[mbt]|rpm|psi|atm|mmhg|dbm?|rad|a\.? ?u\.?|arb\.?(?: ?units?)?|units?|r[fl]u|od"
    r"|lbf?|ksi|hp|cp|cst|ft|in|lux|ntu|bits|kelvin|celsius|met(?:er|re)s?|grams?|newtons?|percent|sccm|iu|u"
    r"|(?:hh?:)?mm:ss|hh?:mm|[ymd]{2,4}[-/.][ymd]{2,3}[-/.][ymd]{2,4}.*)"
    r")(?:\^?-?\d|[²³]|⁻[¹²³])?"
)
_UNIT = re.compile(rf"[\[(].*[\])]|{_BASE}(?:[/·*. ]{_BASE}){{0,3}}(?: vs\.? .*)?")
_KEYWORD = re.compile(r"[*$_][A-Z][A-Z_]{2}")  # as in *SCAN_UNIT "deg"
_UNSPLIT_SETTING = re.compile(r"\w[\w ]*:[,;\t]")
_TITLE_OR_SETTING = re.compile(r"\[\w+(?: \w+)* \d+\]|\w+(?: \w+)* ?= [^=\t]*")
_DETAIL = re.compile(
    r"(?:sample|probe|[eé]chantillon)(?: ?(?:name|id|type|set.*))?|vial|inj(?:ection)?\b.*|channel"
    r"|operator|analyst|user|bediener|op[eé]rateur|.*m[eé]thode?|column|säule|colonne|lot|batch"
    r"|date acquired|system name|comments?",
    re.IGNORECASE,
)
_PROSE = re.compile(r"^(?!.*\S  +\S).*\b(?:by|from|with|the) |\d:\d\d:\d\d")


@dataclass(frozen=True)
class Header:
    """`height` counts the rows from the header's top down to the data, blank ones included."""

    names: SourceRow | None = None
    units: SourceRow | None = None
    groups: SourceRow | None = None
    height: int = 0


def find_header(above: Sequence[SourceRow], profile: Profile) -> Header:
    """The header among the rows that precede the data."""
    stack = _stack(above, profile)
    covering = [row for row in stack if _covers(row, profile)]
    fullest = max((_filled(row, profile) for row in covering), default=0)
    full = [row for row in covering if 4 * _filled(row, profile) >= 3 * fullest]
    if not full:
        return Header()
    for units, names in pairwise(stack):
        marker = len(units.cells) == 1 < len(names.cells)
        topmost = not any(row.cell(1) for row in stack[stack.index(names) + 1 :])  # but for titles
        lenient = topmost and names.is_comment == units.is_comment
        paired = names in full or (names in covering and units in full)
        # Above a line of words, a line of numbers or dates is one of the settings.
        lower = stack[: stack.index(units)]
        outranked = value_pattern(names.pattern) and any(_is_all_words(r, profile) for r in lower)
        if (
            paired
            and not (marker or outranked)
            and _are_units(units.cells[: len(profile.pattern)], lenient)
        ):
            return _header(above, stack, names, units, profile)
    names = min(full, key=lambda row: (profile.match(row).hits, _gives_conditions(row)))
    if not _stands_as_header(names, stack, above, profile):
        return Header()
    if _are_units(names.cells, lenient=False) and (over := _names_over(names, above, profile)):
        return Header(over, names, height=len(above) - above.index(over))
    return _header(above, stack, names, None, profile)


def _is_all_words(row: SourceRow, profile: Profile) -> bool:
    """Whether it has a different word over each column of values."""
    words = {row.cell(c) for c in profile.columns if row.pattern[c : c + 1] == "t"}
    return len(words) == len(profile.columns) > 1


def _names_over(units: SourceRow, above: Sequence[SourceRow], profile: Profile) -> SourceRow | None:
    """The names, where lines of each column's range or gain part them from the units."""
    alike = takewhile(
        lambda row: len(row.pattern) == len(units.pattern), above[: above.index(units)][::-1]
    )
    lines = list(alike)
    return lines[-1] if len(lines) > 1 and _is_all_words(lines[-1], profile) else None


def _gives_conditions(row: SourceRow) -> bool:
    """Whether it has no corner, and says how each column was read: `24.8 °C` or `dwell=0.05`."""
    cells = zip(row.cells, row.pattern, strict=False)
    return not row.cell(0) and all(kind != "t" or "=" in cell for cell, kind in cells)


def is_another_header(row: SourceRow, header: Header, profile: Profile) -> bool:
    """Whether a row among the data names its columns anew, or gives them other units.

    Two stray words, such as `pump,stopped`, do not: it must resemble the header, or be longer.
    """
    if not header.names or profile.match(row).hits or row.is_comment:
        return False
    own = [line for line in (header.names, header.units, header.groups) if line]
    words = {column: cell for column in profile.columns if (cell := row.cell(column))}
    if any(all(line.cell(c) == word for c, word in words.items()) for line in own):
        return False
    if not profile.is_heading(row):  # perhaps a new unit for one column
        has_units = header.units or all(header.names.cell(c).endswith((")", "]")) for c in words)
        return bool(has_units) and not row.cell(0) and _are_units(row.cells, lenient=False)
    resembles = any(
        a and a == b for line in own for a, b in zip(row.cells, line.cells, strict=False)
    )
    names_each = len(words) == len(profile.columns) and len(set(words.values())) > 2
    return resembles or names_each or _are_units(row.cells, lenient=False)


def are_details(row: SourceRow, over: SourceRow | None, profile: Profile) -> bool:
    """Whether `row` describes the sample, in more cells than the data has.

    A header may be wider than the data too, but it holds no values unless they number the columns,
    and no line of names stands `over` it.
    """
    if heads_details(over, row, profile):
        return True
    extra = len(row.pattern) - (profile.cell_count or len(row.pattern))
    if extra < 1 or row.is_comment or _is_split_at_spaces(row):
        return False
    own = Profile(row.pattern, profile.mark)
    values = [own.value(row, column) for column, kind in enumerate(row.pattern) if kind == "n"]
    if len(values) > 2 and direction(values):
        return False
    named = over is not None and over.pattern == "t" * len(row.pattern)
    over_data = row.cells[: len(profile.pattern)]
    if named and not any(_are_units(cells, lenient=True) for cells in (row.cells, over_data)):
        return True
    return bool(own.columns) and (extra > 1 or "t" not in row.pattern)


def heads_details(over: SourceRow | None, row: SourceRow, profile: Profile) -> bool:
    """Whether words such as Vial and Operator stand over `row`, and a bare trace under it."""
    if not over or profile.pattern != "nn" or len(over.cells) != len(row.cells):
        return False
    details = sum(bool(_DETAIL.fullmatch(cell[:40])) for cell in over.cells)
    return over.cell(0) == "SampleName" or 2 * details > len(over.pattern)  # as Empower has it


def given_header(above: Sequence[SourceRow], count: int, profile: Profile) -> Header:
    """The header when the user says how many lines it has."""
    filled = [at for at, row in enumerate(above) if row.pattern][-count:]
    if not count or not filled:
        return Header()
    above = above[filled[0] :]
    found = find_header(above, profile)
    if found.height == len(above):
        return found
    lines = [row for row in above if row.pattern and not row.is_rule] or [above[0]]
    top = 1 if len(lines) > 1 and _filled(lines[0], profile) < _filled(lines[1], profile) else 0
    units = lines[top + 1] if top + 1 < len(lines) else None
    return Header(lines[top], units, lines[0] if top else None, len(above))


def _header(
    above: Sequence[SourceRow],
    stack: list[SourceRow],
    names: SourceRow,
    units: SourceRow | None,
    profile: Profile,
) -> Header:
    """The header, with the line beside as groups if that tells repeated or blank names apart."""
    over = stack[stack.index(names) + 1 :][:1]
    words = [cell for cell in names.cells if cell]
    lacking = len(set(words)) < len(words) or not all(map(names.cell, profile.columns))
    groups = over[0] if over and lacking and len(over[0].pattern.replace("_", "")) > 1 else None
    if groups and len(groups.cells) != len(names.cells):
        is_setting = len(groups.pattern) == 2 and len(names.pattern) > 3
        groups = None if is_setting or len(set(words)) == len(words) else groups
    height = len(above) - above.index(groups or names)
    if not groups and len(set(words)) < len(words) and stack[0] not in (names, units):
        groups = stack[0]  # such as a concentration under each name
    lone_unit = stack[0].pattern == "t" and _are_units(stack[0].cells, lenient=False)
    if lone_unit and set(names.pattern[1:]) == {"d"}:  # `Time` names that line, not the column
        names = make_row(names.line, [stack[0].cell(0), *names.cells[1:]], names.text)
    return Header(names, units, groups, height)


def _stack(above: Sequence[SourceRow], profile: Profile) -> list[SourceRow]:
    """The lines that could belong to a header, from the lowest upward."""
    stack: list[SourceRow] = []
    double_spaced = len(above) > 2 and not any(row.pattern for row in above[::-2])
    for at in reversed(range(len(above))):
        row = above[at]
        if not row.pattern:
            only_units = len(stack) == 1 and _are_units(stack[0].cells, lenient=False)
            under_names = only_units and at > 0 and _is_named_as(above[at - 1], stack[0])
            if stack and not (double_spaced or under_names):
                break
        elif not (row.is_rule or _is_filler(row) or _only_numbers_columns(above, at, profile)):
            in_a_list = at > 0 and "n" in row.pattern and "n" in above[at - 1].pattern
            if len(stack) == 6 or (in_a_list and len(profile.pattern) < 3):
                break
            over = above[at - 1] if at else None
            ends_a_table = in_a_list and over and over.pattern == row.pattern
            if ends_a_table and stack and profile.is_heading(stack[-1]):
                break
            if are_details(row, over, profile):
                break
            stack.append(row)
    return stack


def _is_split_at_spaces(row: SourceRow) -> bool:
    """Whether its cells are mere words, several of which may make one name."""
    return all(row.text.count(mark) < len(row.cells) - 1 for mark in "\t;,|")


def _is_filler(row: SourceRow) -> bool:
    """Whether it repeats one code with no letters, such as a format, over every column."""
    same = len(row.cells) > 2 and len(set(row.cells)) == 1
    return same and row.pattern[0] == "t" and bool(re.fullmatch(r"\d[\d\W]+", row.cells[0]))


def _only_numbers_columns(above: Sequence[SourceRow], at: int, profile: Profile) -> bool:
    """Whether it is `,1,2,3,1,2,3` under a line that names x and each set of replicates."""
    row, over = above[at], above[at - 1].pattern if at else ""
    is_named = over.startswith("tt") and "n" not in over and row.pattern.startswith("_n")
    return is_named and numbers_replicates(profile.across(row))


def _is_named_as(names: SourceRow, units: SourceRow) -> bool:
    """Whether there is a word over every unit, in a line that is no narrower."""
    over = (names.pattern[at : at + 1] for at, cell in enumerate(units.cells) if cell)
    return len(names.cells) >= len(units.cells) > 2 and set(over) == {"t"}


def _filled(row: SourceRow, profile: Profile) -> int:
    """How many of the table's columns have a cell in `row`. The first often has none."""
    if len(row.pattern) == 1 and _is_list_of_names(row, profile):
        return profile.width
    return 1 + sum(kind != "_" for kind in row.pattern[1 : len(profile.pattern)])


def _covers(row: SourceRow, profile: Profile) -> bool:
    is_setting = row.cell(0).endswith((":", "=")) and not row.cell(1).endswith(":")
    is_setting = is_setting or "=" in row.cells or row.cell(0) == "@"
    is_setting = is_setting or [bool(_KEYWORD.match(cell)) for cell in row.cells] == [True, False]
    is_setting = is_setting or (len(row.cells) == 1 and bool(_UNSPLIT_SETTING.match(row.cell(0))))
    in_margin = profile.pattern[0] == "_" and profile.width > 1 and profile.is_heading(row)
    if row.is_rule or (is_setting and not in_margin) or _is_title_or_setting(row):
        return False
    if profile.width == 1:
        return (
            bool(row.cell(profile.columns[0]).strip("0123456789 .,"))
            and not profile.match(row).hits
        )
    return not _is_prose(row) and (_filled(row, profile) > 1 or _is_list_of_names(row, profile))


def _is_title_or_setting(row: SourceRow) -> bool:
    """Whether it is `[Section 1]` or `some key= value`, which spaces may have split into cells."""
    return bool(_TITLE_OR_SETTING.fullmatch(row.text[:2000].strip()))


def _is_prose(row: SourceRow) -> bool:
    """Whether it is a sentence, which by chance may have one word for each column."""
    loose = (row.is_comment or len(row.cells) == 1) and not re.search(r"[\t,;(\[]", row.text)
    return loose and bool(_PROSE.search(row.text[:2000]))


def _is_list_of_names(row: SourceRow, profile: Profile) -> bool:
    """Names separated otherwise than the data: behind a comment mark, or several and spaced out."""
    several = profile.width > 3 or (profile.width == 3 and not re.search(r"\s[-\d:=]", row.text))
    spaced_out = several and row.cell(0).count("  ") >= profile.width - 1
    return (row.is_comment or spaced_out) and split_into_names(row, profile.width) is not None


def split_into_names(row: SourceRow, count: int) -> list[str] | None:
    """The line's words, if some separator divides it into just `count`."""
    text = (row.cells[0] if len(row.cells) == 1 else row.text).lstrip("#%/!; \t")
    for separator in (r"\t+", ";", ",", r"\s{2,}", r"\s+(?![\[(\s])"):
        if len(words := [w.strip() for w in re.split(separator, text) if w.strip()]) == count:
            is_setting = words[0].endswith((":", "=")) or words[-1].startswith((":", "="))
            return None if is_setting else words
    return None


def _stands_as_header(
    names: SourceRow, stack: list[SourceRow], above: Sequence[SourceRow], profile: Profile
) -> bool:
    """Whether `names` is a header, and not one line in a list of `Setting,value` pairs."""
    at = stack.index(names)
    over = stack[at + 1].pattern if at + 1 < len(stack) else ""
    listed = over == names.pattern
    stands_off = listed and not above[-1].pattern
    if len(profile.pattern) < 3:
        is_detail = _DETAIL.fullmatch(names.cell(0)[:40]) and not meanings_of_name(names.cell(1))
        # A marker such as `Segment 1` may part the names from the data.
        is_near = all(row.pattern == "t" for row in stack[:at]) and at < 2
        is_far = at and not (is_near and all(map(meanings_of_name, names.cells[:2])))
        return not (is_far or stands_off or (listed and is_detail))
    if 4 * _filled(names, profile) >= 3 * len(profile.columns):
        return not (stands_off and "n" in over)
    if len(names.cells) >= len(profile.pattern):  # blank names
        return not listed
    in_a_list = len(over) == len(names.pattern) and (listed or not names.is_comment)
    return not (at or in_a_list or "n" in names.pattern)


def is_unit(text: str) -> bool:
    return len(text) < 40 and bool(_UNIT.fullmatch(text))


def _are_units(cells: Sequence[str], lenient: bool) -> bool:
    cells = [cell.removesuffix(",") for cell in cells if cell.strip("-#")]
    units = sum(map(is_unit, cells))
    return units > 0 and 2 * units + lenient > len(cells)
