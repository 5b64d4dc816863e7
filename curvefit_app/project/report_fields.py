"""The lines of a report's heading, such as the analyst, and where they come from."""

import re
from collections.abc import Iterable

from curvefit_app.errors import CurvefitError, listing
from curvefit_app.tables.reading import RAW_LINES, Reading

Fields = tuple[tuple[str, str], ...]
"""Each line's name and text. An empty text hides what the file offers under that name."""

LAB, COMMENT = "Lab", "Comment"
USUAL = LAB, "Analyst", "Run", "Instrument", "Lot", COMMENT
MOST_FIELDS = 24
LONGEST_NAME = 40
LONGEST_TEXT = 2000

# What instruments call each of them in the lines above a table.
_SPELLINGS = {
    LAB: r"lab(oratory)?( name)?|labor",
    "Analyst": r"(analyst|operator|user|technician) ?(name)?|bediener|benutzer",
    "Run": r"(run|plate|batch|sequence|experiment) ?(name|id|number|no\.?|#)?",
    "Instrument": r"(instrument|reader|device) ?(name|type|model|id)?|gerät",
    "Serial number": r"((instrument|reader|device) )?(serial ?(number|no\.?)?|s/n)",
    "Lot": r"((kit|reagent) )?lot ?(number|no\.?|#)?|charge",
    "Measured": r"((run|read|test|measurement|acquisition) )?date|datum|acquired|measured",
    COMMENT: r"comments?|kommentar",
}
_NAME_AND_TEXT = re.compile(r"[#\s\"]*([^:=,;\t\"]+)[:=,;\t\"][:=,;\s\"]*(.*)")
_LONGEST_LINE = 300
_OF_ONE_RUN = "Run", "Measured", "Serial number", COMMENT
_OF_ONE_DAY = "Analyst", "Lot"


def header_fields(reading: Reading) -> Fields:
    """From lines such as `Operator: Ann` above the table."""
    # A plate has no first line, so all its lines are searched; no row of wells can match.
    first = reading.table_lines[0] if reading.table_lines else RAW_LINES
    found: dict[str, str] = {}
    for line in reading.raw_head.splitlines()[: first - 1]:
        if not (parts := _NAME_AND_TEXT.fullmatch(line[:_LONGEST_LINE])):
            continue
        # A tab, a run of separators or another name starts another cell.
        text = re.split(r'\t|[,;]{2}|"|[,;] ?[A-Za-z ]+:', parts[2])[0].strip(" ,;")
        for name, spelling in _SPELLINGS.items():
            if text and re.fullmatch(spelling, parts[1].strip(), re.IGNORECASE):
                found.setdefault(name, text)
    return tuple(found.items())


def offered(of_each_file: Iterable[Fields]) -> dict[str, str]:
    """The usual names, and any others that the files give, each with what the files say."""
    texts: dict[str, dict[str, None]] = {name: {} for name in USUAL}
    for fields in of_each_file:
        for name, text in fields:
            texts.setdefault(name, {})[text] = None
    return {name: listing(list(own), 3) if own else "" for name, own in texts.items()}


def field_from(text: str) -> tuple[str, str]:
    """From `Analyst=Ann`. A usual name may be in any letter case."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name and equals):
        raise CurvefitError(f"A field is a name and a text, as in Analyst=Ann, not “{text[:60]}”.")
    return next((own for own in _SPELLINGS if own.lower() == name.lower()), name), value


def check_fields(fields: Fields) -> None:
    too_long = any(len(name) > LONGEST_NAME or len(text) > LONGEST_TEXT for name, text in fields)
    if too_long or len(fields) > MOST_FIELDS:
        raise CurvefitError(
            f"The limit for a report's heading is {MOST_FIELDS} fields, with {LONGEST_NAME} "
            f"characters in a name and {LONGEST_TEXT:,} in a text."
        )


def for_another_file(fields: Fields, its_own: dict[str, str]) -> Fields:
    """What was typed for one file and still holds for the next, which offers `its_own`."""
    # Instruments often name a login, such as Admin, so a typed analyst beats the file's.
    return tuple(
        (name, text)
        for name, text in fields
        if text and name not in _OF_ONE_RUN and (name in (LAB, "Analyst") or not its_own.get(name))
    )


def for_a_method(fields: Fields) -> Fields:
    """A method serves other people and other days, and must not put this run's name on theirs."""
    return tuple((n, text) for n, text in fields if text and n not in (*_OF_ONE_RUN, *_OF_ONE_DAY))
