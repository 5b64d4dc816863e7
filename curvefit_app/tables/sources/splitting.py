"""Lines become rows of cells, and the delimiter is guessed from how well that goes."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from curvefit_app.progress import checkpoint
from curvefit_app.tables.sources import signs
from curvefit_app.tables.sources.rows import SourceRow, make_row
from curvefit_app.tables.values.numbers import shape_of
from curvefit_app.tables.values.patterns import VALUES, pattern_letter, value_pattern

DELIMITERS = "\t;|, "  # where several would do, the earlier is less likely to be an accident
LINES_IN_A_CELL = 50

_MOMENT = r"\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4} +\d\d?:\d\d\S*|\d\d?:\d\d\S*(?= [AaPp][Mm]\b)"
_WORD = re.compile(rf'"([^"]*)"(?!\S)|((?:{_MOMENT})(?: [AaPp][Mm]\b)?|\S+)', re.ASCII)
# In columns of fixed width, a minus sign can take the only space: 1.5E+00-2.5E-01.
GLUED = re.compile(r"([EeDd][-+]\d\d)(?=-\d?\.\d)")
_WRAPPED = re.compile(r'"((?:[^"]|"")+)";*|([^;]+);+')
_LONE_SIGN = re.compile(r"[+-][\t;|, ]")
_PHRASE = re.compile(r"\S+(?: \S+)*")
_RUN_TOGETHER = re.compile(r"[-+9.:/eE\"]*(?:[\t;|, ]+[-+9.:/eE\"]*)+")
_SPACED_PAIR = re.compile(r"9{1,3} 999,9+")
_ENDS_IN_A_DECIMAL = re.compile(r".* -?9+[.,]9+")


@dataclass(frozen=True)
class Dialect:
    """What separates cells. With `phrases`, it takes two spaces or more.

    See `is_wrapped` and `signs.stand_apart` for the others.
    """

    delimiter: str
    phrases: bool = False
    wrapped: bool = False
    signs_apart: bool = False

    def split(self, line: str) -> list[str]:
        if self.delimiter == " ":
            line = GLUED.sub(r"\1  ", line) if "-" in line else line
            if self.phrases:
                return _PHRASE.findall(line)
            if '"' in line or ":" in line or not line.isascii():
                return [quoted.strip() or bare for quoted, bare in _WORD.findall(line)]
            return line.split()
        cells = line.split(self.delimiter)
        if '"' in line and line.count('"') > 1:
            cells = self._unquote(line, strict=False) or cells
        return list(map(str.strip, cells))

    def rows(self, lines: Sequence[str], first: int = 1) -> list[SourceRow]:
        """The rows of `lines`, the first of which has the number `first`."""
        lines = list(map(unwrapped, lines)) if self.wrapped else lines
        if self.signs_apart:
            lines = [signs.with_signs_joined(line, self.delimiter) for line in lines]
        rows = []
        at = 0
        while at < len(lines):
            if at % 2048 == 2047:
                checkpoint()
            text, taken = lines[at], 1
            if '"' in text and text.count('"') % 2:
                taken = self._lines_in_record(lines[at : at + LINES_IN_A_CELL])
                text = "\n".join(lines[at : at + taken])
            rows.append(make_row(first + at, self.split(text), text))
            at += taken
        return rows

    def _lines_in_record(self, lines: Sequence[str]) -> int:
        """How many lines a quoted cell spans: 1 for a ditto mark or a quote that never closes."""
        if self.delimiter != " " and '"' not in lines[0].strip().split(self.delimiter):
            for count, line in enumerate(lines[1:], 2):
                if line.endswith(self.delimiter + '"'):
                    break
                if line.count('"') % 2:
                    closes = self._unquote("\n".join(lines[:count]), strict=True)
                    return count if closes and not self._are_records(lines[:count]) else 1
        return 1

    def _are_records(self, lines: Sequence[str]) -> bool:
        """Whether the lines between two quotes are rows of data, so that the quotes are strays."""
        rows = [make_row(0, self.split(line.replace('"', ""))) for line in lines]
        first, *rest = (value_pattern(row.pattern) for row in rows)
        return bool(first) and rest.count(first) >= max(2, len(rest) / 2)

    def _unquote(self, record: str, strict: bool) -> list[str] | None:
        try:
            return next(
                csv.reader([record], delimiter=self.delimiter, skipinitialspace=True, strict=strict)
            )
        except csv.Error:
            return None


def is_wrapped(lines: Sequence[str]) -> bool:
    """Whether whole lines became single cells in a spreadsheet, which quoted or padded them."""
    inner = [bare for line in lines if (bare := unwrapped(line)) != line]
    several = sum(_holds_several(shape_of(line)) for line in inner)
    return 2 * len(inner) > len(lines) and 2 * several >= len(inner) > 0


def unwrapped(line: str) -> str:
    found = _WRAPPED.fullmatch(line) if line.endswith(('"', ";")) else None
    return (found[2] or found[1].replace('""', '"')) if found else line


def dialect_for(delimiter: str, lines: Sequence[str]) -> Dialect:
    if _LONE_SIGN.search("\n".join(lines)):
        shapes = [Dialect(delimiter).split(shape_of(line)) for line in lines]
        if signs.stand_apart(shapes, delimiter == " "):
            lines = [signs.with_signs_joined(line, delimiter) for line in lines]
            return replace(_spacing(delimiter, lines), signs_apart=True)
    return _spacing(delimiter, lines)


def _spacing(delimiter: str, lines: Sequence[str]) -> Dialect:
    """For spaces: whether single ones fall inside cells, as in `Std 1`."""
    if delimiter != " " or not any("  " in line for line in lines):
        return Dialect(delimiter)
    shapes = Counter(map(shape_of, lines))

    def agreement(dialect: Dialect) -> int:
        widths: Counter[int] = Counter()
        for shape, count in shapes.items():
            cells = dialect.split(shape)
            if len(cells) > 1 and not any(map(_holds_several, cells)):
                widths[len(cells)] += count
        numeric = {len(c) for c in map(dialect.split, shapes) if "n" in map(pattern_letter, c)}
        return max((widths[width] for width in numeric), default=0)

    return max(Dialect(" "), Dialect(" ", phrases=True), key=agreement)


def likely_delimiters(lines: Sequence[str]) -> list[str]:
    """The delimiters worth trying, the likeliest first. Each line with a value has a vote."""
    votes: Counter[str] = Counter()
    # The numbers of a long line may come before its long note, or after it.
    ends = (line if len(line) <= 1000 else line[:500] + line[-500:] for line in lines)
    for shape, count in Counter(map(shape_of, ends)).items():
        delimiter, weight = _vote(shape)
        votes[delimiter] += count * weight
    ranked = [(d, n) for d, n in votes.most_common() if n]
    likely = [d for d, n in ranked if n * 20 >= ranked[0][1]] or ["\t"]
    # 1 200,5 is hardly 1200 and 5, unless a header says so.
    spaced = likely[0] == "," and all(_SPACED_PAIR.fullmatch(shape_of(s)) for s in lines[-3:-1])
    return [" ", *likely] if spaced else likely


@lru_cache(maxsize=4096)
def _vote(shape: str) -> tuple[str, int]:
    best = ("\t", int(pattern_letter(shape.strip()) in VALUES))
    for delimiter in DELIMITERS:
        if delimiter not in shape or len(cells := Dialect(delimiter).split(shape)) < 2:
            continue
        letters = [pattern_letter(cell) for cell in cells]
        values = sum(kind in VALUES for kind in letters)
        weight = (40 if values > 1 else 8) * values // max(1, values + letters.count("t"))
        if values and not any(map(_holds_several, cells)):
            return delimiter, weight
        best = max(best, (delimiter, weight // 4), key=lambda vote: vote[1])
    return best


def _holds_several(shape: str) -> bool:
    """Whether a cell looks like several that were split at the wrong character."""
    return (
        pattern_letter(shape) == "t"
        and "9" in shape
        and bool(_RUN_TOGETHER.fullmatch(shape) or _ENDS_IN_A_DECIMAL.fullmatch(shape))
    )
