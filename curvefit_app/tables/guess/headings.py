"""What a column's heading says that it holds."""

import re
import unicodedata
from enum import Enum, auto

from curvefit_app.tables.table import Column
from curvefit_app.tables.values.times import FRACTION


class Meaning(Enum):
    COUNTER = auto()  # of rows, scans or steps, or a flag; believed only of whole numbers
    LABEL = auto()  # names a sample or a series, even in digits
    UNCERTAINTY = auto()
    HOUSEKEEPING = auto()  # a setting, or the state of the instrument
    CALCULATED = auto()  # by the instrument's own fit
    AVERAGE = auto()
    TIME = auto()
    CONCENTRATION = auto()
    NOMINAL = auto()
    SCANNED = auto()  # the x of a spectrum or a sweep
    CYCLE = auto()  # a counter that serves as x where there is no clock
    RESPONSE = auto()
    TEMPERATURE = auto()
    THERMAL = auto()  # what a thermal analyser measures
    DEFORMATION = auto()
    FORCE = auto()
    VOLTAGE = auto()
    CURRENT = auto()
    FIELD = auto()
    MAGNETIC = auto()
    FREQUENCY = auto()
    IMPEDANCE = auto()


# Each is matched against whole words of the name, in lower case and without accents or its unit.
_WORDS = {
    Meaning.COUNTER: (
        r"#|no|nr|n°|num|number|index|idx|pts?|pnt|(data ?)?point|data ?set|row|col|^column$|line"
        r"|rec|record|obs|seq\w*|s n|s no|scan|sweep|step|seg\w*|frame|loop|counter"
        r"|flags?|status|state|mode|range|code|peak$|rep|replicate|repeat|run|trial|order|pos"
        r"|injection|inj|level|(well|vial|cup|rack) position"
    ),
    Meaning.LABEL: (
        r"id|barcode|serial|name|^(sample|well|vial|tube|plate|clone|lot|batch|group|subject"
        r"|patient|compound|analyte|target|treatment|condition|inhibitor)s?( no| nr| number| #)?$"
    ),
    Meaning.UNCERTAINTY: (
        r"sd|s d|st(an)?d(ard)? ?dev\w*|std$(?<!^std)|stdev|sigma|σ|se|sem|e?sd|err|errors?|stderr"
        r"|unc|uncert\w*|cv|rsd|variance|^[sdu] ?[xy]$|^u (?=\w)\w+|±"
    ),
    Meaning.HOUSEKEEPING: (
        r"set|set ?points?|sp|consigne|soll\w*|program\w*|command\w*|batt|battery|dark|baseline"
        r"|background|dilution|dil|ambient|chamber|internal|is|istd|purge"
    ),
    Meaning.CALCULATED: (
        r"calc\w*|back ?calc\w*|found|fit|fitted|pred\w*|resid\w*|recovery|accuracy|dev"
        r"|deviation|diff|interpolated|(measured|final|observed|obs) (conc\w*|amount|amt)"
    ),
    Meaning.AVERAGE: r"mean|average|avg",
    Meaning.TIME: (
        r"\w*time|time ?stamp|date|elapsed|epoch|\w*zeit|temps|tiempo|tempo|tijd|^t (s|min|h)$"
        r"|^(sec|second|minute|min|hour|hr|day|week|month|year)s?$"
    ),
    Meaning.CONCENTRATION: (
        r"(log ?)?conc\w*|konz\w*|dose|amount|amt|quantity$|sq|copies|nominal|^standards?$|^std$"
    ),
    Meaning.NOMINAL: r"nominal|actual|expected|exp|known|theoretical|specified|std|standard|true",
    Meaning.SCANNED: (
        r"^x( axis| value)?$|wave ?(length|number)?s?|wellenlange|lambda|^nm$|shift|2 ?theta"
        r"|two ?theta|angle|freq\w*|m z|(binding|kinetic|photon) energy|shear rate|field|^q$"
        r"|^volume$|distance|depth"
    ),
    Meaning.CYCLE: r"^(cycle|channel|pixel)s?( no| nr| number| index)?$",
    Meaning.RESPONSE: (
        r"^y$|abs|absorb\w*|od|extinction|transmi\w*|reflect\w*|signal|response|area|intensit\w*"
        r"|counts|cps|cpm|rfu|rlu|mfi|fluor\w+|lumin\w*|cq|ct|rn|moment"
        r"|^[a-p] \d\d?$|^a \d{3}$|^(y |measured )?value$"
    ),
    Meaning.TEMPERATURE: r"temp|temperatur\w*|t°|^t[rs]$",
    Meaning.THERMAL: r"mass|masse|weight|tga?|dsc|dta|heat ?flow",
    Meaning.DEFORMATION: (
        r"strain|extension|elongation|displacement|deplacement|deform\w*|stroke|travel|position"
        r"|crosshead|dehnung|\w*weg|shear rate"
    ),
    Meaning.FORCE: r"force|load|stress|\w*kraft|torque|viscosity|modulus",
    Meaning.VOLTAGE: r"volt\w*|potential|ewe|ecell|bias|\w+ v$",
    Meaning.CURRENT: r"current|\w+ i$",
    Meaning.FIELD: r"field",
    Meaning.MAGNETIC: r"moment|magneti[sz]ation",
    Meaning.FREQUENCY: r"freq\w*",
    Meaning.IMPEDANCE: r"impedance|^z ?(re|real|im|imag|mod)?$|^(re|im) z$",
}
_PATTERNS = {meaning: re.compile(rf"(?<!\S)(?:{words})(?!\S)") for meaning, words in _WORDS.items()}
_UNITS = {
    Meaning.TIME: re.compile(r"[mµμun]?s|(?i:(sec|second|min|minute|hour|hr|day)s?)|h"),
    Meaning.CONCENTRATION: re.compile(r"[mµμunp]M|(?i:[mµμunp]?(g|mol|i?u)/[mµμud]?l)|pp[mb]"),
    Meaning.TEMPERATURE: re.compile(r"[°º]\s?[CF]|(?i:deg ?[cf])"),
    Meaning.VOLTAGE: re.compile(r"m?V( vs.*)?"),
    Meaning.CURRENT: re.compile(r"[mµμunp]?A"),
}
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
    name, unit = name_and_unit(column)
    whole = column.name[:_LONGEST]
    has_no_unit = whole.casefold() in ("s/n", "m/z")
    text = " ".join(words_of(whole if has_no_unit else name))
    found = {m for m, pattern in _PATTERNS.items() if pattern.search(text)}
    found |= {m for m, pattern in _UNITS.items() if pattern.fullmatch(unit or whole)}
    if _UNITS[Meaning.CONCENTRATION].fullmatch(whole):
        found.add(Meaning.CONCENTRATION)
    if _PATTERNS[Meaning.HOUSEKEEPING].fullmatch(unit.casefold()):  # Temperature (Program)
        found.add(Meaning.HOUSEKEEPING)
    if name == "t" or FRACTION.fullmatch(name):
        found.add(Meaning.TIME)
    return frozenset(found)
