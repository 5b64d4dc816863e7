"""What a column's heading says that it holds."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np

from curvefit_app.tables.guess.vocabulary import FORMS, UNITS, WORDS, Meaning
from curvefit_app.tables.table import Column
from curvefit_app.tables.values.times import FRACTION

__all__ = ["Meaning", "is_unnamed", "meanings_of", "meanings_of_name", "name_and_unit", "words_of"]

_LAST_WORD = re.compile(r"(?:_| (?=\S\S))([^\s_]+)$")  # may be a unit, as in Load_N or O2 mg/L
_NUMBER_WORDS = ("no", "nr", "number", "index", "#")
_LONGEST_TERM = 3  # words
_UNIT_IN_NAME = re.compile(r"(.+?)\s*(?:\(([^()]*)\)|\[(.*?)\]|/((?!s$|min$|h$)[^/]{1,4}$))(?!\S)")
_WORD = re.compile(r"[A-Z]?[a-z]+°?|[A-Z]+(?![a-z])°?|\d+|[^\W\d_]+|[#±]")
_UNNAMED = re.compile(r"Column \d+")
_LONGEST = 120  # characters of a heading that are read


def is_unnamed(column: Column) -> bool:
    """Whether the file gave it no heading."""
    return bool(_UNNAMED.fullmatch(column.name))


def name_and_unit(column: Column) -> tuple[str, str]:
    """The two apart, also where the name holds the unit, as in `Load (N)` or `time/s`."""
    name = column.name[:_LONGEST]
    if found := _UNIT_IN_NAME.match(name):
        return found[1], column.unit or found[2] or found[3] or found[4] or ""
    return name, column.unit


def words_of(name: str) -> list[str]:
    """`MeanOD_450` has the words mean, od and 450."""
    letters = unicodedata.normalize("NFKD", name)
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return [word.casefold() for word in _WORD.findall(plain)]


def meanings_of(column: Column) -> frozenset[Meaning]:
    if column.kind not in ("number", "text"):
        return frozenset({Meaning.TIME})
    return _meanings(column.name[:_LONGEST], *name_and_unit(column))


def meanings_of_name(heading: str) -> frozenset[Meaning]:
    return meanings_of(Column(heading, np.empty(0)))


@lru_cache(maxsize=4096)
def _meanings(heading: str, name: str, unit: str) -> frozenset[Meaning]:
    has_no_unit = heading.casefold() in ("s/n", "m/z", "p/p0", "p/po")
    words = words_of(heading if has_no_unit else name)
    found = _looked_up(words)
    found |= {meaning for meaning, form in FORMS.items() if re.fullmatch(form, " ".join(words))}
    # Brackets may hold more than a unit: Temperature (Program), or V (cm³ STP).
    found |= _looked_up(words_of(unit)) & {Meaning.HOUSEKEEPING, Meaning.UPTAKE}
    if unit.isalpha():
        found |= _looked_up([unit.casefold()]) & {Meaning.AUXILIARY}
    units = {unit or heading}
    if not found and not unit and (last := _LAST_WORD.search(heading)):
        units.add(last[1])
    for text in (unicodedata.normalize("NFKC", text) for text in units):
        found |= {meaning for meaning, form in UNITS.items() if re.fullmatch(form, text)}
    if re.fullmatch(UNITS[Meaning.CONCENTRATION], unicodedata.normalize("NFKC", heading)):
        found.add(Meaning.CONCENTRATION)
    if heading.startswith("1/"):
        found.add(Meaning.AUXILIARY)
    if name == "t" or FRACTION.fullmatch(name):
        found.add(Meaning.TIME)
    return frozenset(found)


def _looked_up(words: list[str]) -> set[Meaning]:
    known = _meanings_by_term()
    return {meaning for term in _terms_in(words) for meaning in known.get(term, ())}


@cache
def _meanings_by_term() -> dict[str, list[Meaning]]:
    known = defaultdict(list)
    for meaning, terms in WORDS.items():
        for term in terms.split(","):
            known[term.strip()].append(meaning)
    return dict(known)


def _terms_in(words: list[str]) -> Iterator[str]:
    """Every term of the vocabulary's notation that these words would match."""
    for start in range(len(words)):
        for stop in range(start + 1, min(start + _LONGEST_TERM, len(words)) + 1):
            phrase = " ".join(words[start:stop])
            for begun in (phrase, f"^{phrase}") if start == 0 else (phrase,):
                yield from (begun, f"{begun}$") if stop == len(words) else (begun,)
            for length in range(2, len(phrase) + 1):
                yield from (f"{phrase[:length]}*", f"*{phrase[-length:]}")
    if len(words) == 1 or (len(words) == 2 and words[1] in _NUMBER_WORDS):
        yield from (f"={words[0]}", f"={words[0].removesuffix('s')}")
