"""Which decimal mark each column of numbers uses, decided from the whole table."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from msgspec.structs import replace

from curvefit_app.tables.reading import Choice, Doubt, ReadOptions
from curvefit_app.tables.table import format_value
from curvefit_app.tables.values.numbers import Mark, Spelling, leads_with_zero, shape_of, spelling
from curvefit_app.tables.values.pieces import joined
from curvefit_app.tables.values.raw_column import Cell, LineNumbers, RawColumn

MARK_NAMES: dict[Mark, str] = {".": "point", ",": "comma"}
_OTHER: dict[Mark, Mark] = {".": ",", ",": "."}
_ENOUGH = 2000  # cells that a judgement of sizes looks at


@dataclass(frozen=True)
class MarkDecision:
    """The mark that settles a column's cells like 1,234, or why none can be trusted."""

    mark: Mark
    doubt: Doubt | None = None


def _where(test: Callable[[Spelling], object]) -> Callable[[str], object]:
    return lambda shape: (spelt := spelling(shape)) and test(spelt)


def _spelt(text: str) -> Spelling:
    spelt = spelling(shape_of(text))
    assert spelt is not None
    return spelt


def proven_marks(raw: RawColumn) -> set[Mark]:
    """The decimal marks that the column's own cells prove."""
    spellings = [spelt for shape in raw.shapes if (spelt := spelling(shape))]
    marks = {spelt.marks[0] for spelt in spellings if len(spelt.marks) == 1 and not spelt.groups}
    # 1234 beside 1,234 shows that thousands are not separated here, as 0,123 does.
    ungrouped = any(shape.lstrip("+-").startswith("9999") for shape in raw.shapes)
    for mark in MARK_NAMES.keys() - marks:
        unsure = {s for s in raw.shapes if mark in s and (p := spelling(s)) and p.ambiguous}
        if unsure and ((ungrouped and not marks) or _any_leads_with_zero(raw, unsure)):
            marks.add(mark)
    return marks


def _any_leads_with_zero(raw: RawColumn, shapes: set[str]) -> bool:
    return any(
        "0" in joined(cells)[_spelt(shape).digits.start :: len(shape) + 1]
        for piece in raw.pieces
        for shape, _, cells in piece.by_shape()
        if shape in shapes
    )


@dataclass(frozen=True)
class MarkChooser:
    """Settles the columns of one table. `marks` are those that any of its columns proves."""

    marks: set[Mark]
    delimiter: str | None
    options: ReadOptions
    lines: LineNumbers

    def decide(self, raw: RawColumn, own: set[Mark]) -> MarkDecision:
        given = self.options.decimal
        grouped = next(raw.cells(_where(lambda spelt: spelt.groups > 1)), None)
        if grouped and (doubt := self._ruined_by_spreadsheet(raw, own, grouped)):
            return MarkDecision(",", doubt)
        if given:
            return MarkDecision(given)
        if grouped and not own:
            return MarkDecision(_spelt(grouped[1]).marks[0])
        proven = own or self.marks
        ambiguous = _where(lambda spelt: spelt.ambiguous)
        if len(proven) == 1 and all(min(proven) in s for s in filter(ambiguous, raw.shapes)):
            return MarkDecision(min(proven))
        unsure = list(islice(raw.cells(ambiguous), _ENOUGH))
        unsure = [cell for cell in unsure if not leads_with_zero(cell[1], _spelt(cell[1]))]
        if not unsure:
            return MarkDecision(min(proven, key=".,".index) if proven else ".")
        if len(proven) != 1:
            return self._by_custom(raw, unsure, contested=bool(own))
        (mark,) = proven
        foreign = [cell for cell in unsure if mark not in cell[1]]
        if foreign and own and self._dwarfs_the_rest(raw, foreign, mark):
            return MarkDecision(mark, self._ambiguity(raw, foreign[0], [mark]))
        if foreign and not own and mark == "." and self.delimiter == ";":
            return MarkDecision(mark, self._ambiguity(raw, foreign[0]))
        return MarkDecision(mark)

    def _by_custom(self, raw: RawColumn, unsure: list[Cell], contested: bool) -> MarkDecision:
        """Where no cell settles it, a point is a decimal mark, as is a comma between semicolons."""
        commas = [cell for cell in unsure if "," in cell[1]]
        whole = _sizes(raw, ".", lambda shape: shape.lstrip("+-") in ("9", "99", "999"))
        if contested or 0 < len(commas) < len(unsure):
            settled = False
        elif commas and self.delimiter == "," and any(whole) and not self.marks:
            return MarkDecision(".")
        elif commas:
            settled = self.delimiter == ";"
        else:
            # 850 beside 1.200: a format that drops the zeros of one would drop those of the other.
            padded = any(whole) and any(text.endswith("0") for _, text in unsure)
            least = min(abs(_spelt(text).value(text, ".")) for _, text in unsure)
            dwarfed = self.delimiter == ";" and max(whole, default=0) > 10 * least
            settled = self.delimiter == "," or not (padded or dwarfed)
        doubt = None if settled else self._ambiguity(raw, (commas or unsure)[0])
        return MarkDecision("," if commas else ".", doubt)

    def _dwarfs_the_rest(self, raw: RawColumn, foreign: list[Cell], mark: Mark) -> bool:
        """Whether cells such as 1,234 stand among values near 1.2, and so are likely slips."""
        if any(mark in s and _OTHER[mark] in s and spelling(s) for s in raw.shapes):
            return False
        rest = _sizes(raw, mark, lambda shape: _OTHER[mark] not in shape and spelling(shape))
        least = min(abs(_spelt(text).value(text, mark)) for _, text in foreign)
        return least > 30 * max(rest, default=0)

    def _ambiguity(self, raw: RawColumn, cell: Cell, marks: Sequence[Mark] = (",", ".")) -> Doubt:
        text = cell[1]
        value = {mark: format_value(_spelt(text).value(text, mark), "number") for mark in _OTHER}
        remedy = " or ".join(f"--decimal {MARK_NAMES[mark]} for {value[mark]}" for mark in marks)
        return Doubt(
            (raw.name,),
            f"The decimal mark of column “{raw.name}” is ambiguous: {self.lines.cite(cell)} "
            f"could be {value[',']} or {value['.']}, so "
            f"{'correct the cell or ' if len(marks) == 1 else ''}give {remedy}.",
            tuple(self._choice(mark, f"{text} is {value[mark]}") for mark in marks),
        )

    def _choice(self, mark: Mark, example: str) -> Choice:
        return Choice(f"Decimal {MARK_NAMES[mark]}", example, replace(self.options, decimal=mark))

    def _ruined_by_spreadsheet(self, raw: RawColumn, own: set[Mark], grouped: Cell) -> Doubt | None:
        """A spreadsheet that takes 50.026184 for a whole number saves it as 50.026.184."""
        mark = _spelt(grouped[1]).marks[0]
        if mark in own or self.options.decimal == mark:
            return None
        found = f"such as {self.lines.cite(grouped)}"
        sizes = _sizes(raw, mark, _where(lambda spelt: spelt.groups or spelt.ambiguous))
        if own or self.options.decimal or _only_the_point_moves(sizes):
            return Doubt(
                (raw.name,),
                f"Column “{raw.name}” holds numbers that a spreadsheet has ruined, {found}: "
                "thousands separators have replaced the decimal mark, so export the data again "
                "from the instrument.",
            )
        others = [s for s in raw.shapes if (p := spelling(s)) and p.groups < 2]
        if mark == "." or others or not self.marks:
            return None
        return Doubt(
            (raw.name,),
            f"Column “{raw.name}” may hold decimals that a spreadsheet has ruined, {found}: "
            "export the data again or, if they are whole numbers, give --decimal comma.",
            (self._choice(mark, f"{grouped[1]} is {grouped[1].replace('.', '')}"),),
        )


def _sizes(raw: RawColumn, mark: Mark, wanted: Callable[[str], object]) -> list[float]:
    cells = islice(raw.cells(wanted), _ENOUGH)
    sizes = [abs(_spelt(text).value(text, mark)) for _, text in cells]
    return [size for size in sizes if not math.isnan(size)]


def _only_the_point_moves(sizes: list[float]) -> bool:
    """Whether the values leap by powers of ten and back while their digits run on smoothly."""
    steps = [math.log10(b / a) for a, b in pairwise(sizes) if a and b]
    leaps = [step for step in steps if abs(step) > 0.7]
    exact = [step for step in leaps if abs(step - round(step)) < 0.1]
    return bool(exact) and 2 * len(exact) > len(leaps) and min(exact) < 0 < max(exact)
