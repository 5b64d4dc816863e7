"""The parts that a sample can play, and the words that instruments and people use for them."""

import re
from enum import IntEnum

from curvefit_app.errors import CurvefitError
from curvefit_app.project.settings import ROLE_NAMES, RoleName


class Role(IntEnum):
    STANDARD = 0  # its x is known, so it is fitted, and judged by how it reads back
    BLANK = 1  # fitted only at x = 0, and only while no acceptance limits apply
    UNKNOWN = 2  # its x is to be read off the curve
    ANCHOR = 3  # fitted to hold the curve's ends, but not judged and not part of the range
    QC = 4  # its x is known, but it is only read back
    CONTROL = 5  # read like an unknown, such as a kit's positive control
    IGNORED = 6

    @property
    def key(self) -> RoleName:
        """As it is saved."""
        return list(ROLE_NAMES)[self]

    @property
    def label(self) -> str:
        return ROLE_NAMES[self.key]

    @property
    def is_read(self) -> bool:
        """Whether it is read off the curve without being fitted."""
        return self in (Role.UNKNOWN, Role.QC, Role.CONTROL)


ROLES = {role.key: role for role in Role}

_LONGEST = 80  # characters of a cell that are read
_WORD = re.compile(r"[^\W\d_]+|\d+|[+±]")
_LEVEL = r"(low?|mid(dle)?|med(ium)?|hi(gh)?|[lu]loq|dil(ution)?|[lmh])"
_NUMBER = r"( (level|lvl|l|no|nr))?( [a-h])?( \d.*)?"  # STD A, Cal level 2, Std 0.5 ng/mL

# Each must match the whole cell, in lower case and with single spaces between words and numbers.
# A field blank or a spiked blank is a sample to be read, so not every “blank” is one.
_NAMES = {
    Role.IGNORED: r"(double|dbl|solvent) ?(blank|blk)|dblk|solvent|wash|rinse|empty|unused|ignored?"
    r"|sst|system suitability",
    Role.ANCHOR: r"anchor( point)?",
    Role.BLANK: r"((reagent|calibration|cal|matrix|assay|buffer|plate|plasma|serum|single) ?)?"
    r"(blanks?|blk|blnk|blanc|blanco|leerwert|blindwert)|zero( sample)?",
    Role.QC: rf"({_LEVEL} ?|gm)?(qcs?|quality controls?)( ?{_LEVEL}| samples?| check| standard)?"
    r"|ccv|icv|check (standard|std)",
    Role.STANDARD: r"(cal(ib(ration)?)? ?)?(standards?|stds?|stnd)( curve)?|cal|calib|cs"
    r"|calibrat(ors?|ion)|calibrants?|[eé]talon|kalibrator",
    Role.CONTROL: r"((pos(itive)?|neg(ative)?|high|low|no template) ?)?(controls?|ctrl|ctl)"
    r"( (pos(itive)?|neg(ative)?|high|low))?|ntc|nrt|nsb|kontrolle",
    Role.UNKNOWN: r"(unknowns?|unkn?|unkw|samples?|spl|smpl?)( samples?)?|probe|[eé]chantillon",
}
# These are clear in a column of types, but could be a sample's own name.
_TYPES = {
    Role.IGNORED: r"none|skip|omit(ted)?|excluded?",
    Role.BLANK: r"b|bl|background|buffer",
    Role.QC: r"q|check",
    Role.STANDARD: r"s|(standard|std) bracket|bracket(ing)? standard",
    Role.CONTROL: r"pos(itive)?|neg(ative)?|pc|nc",
    Role.UNKNOWN: r"u|x|analyte|test|patient|specimen|subject|study sample|unbekannt",
}
_AS_NAME = {role: re.compile(f"({words}){_NUMBER}") for role, words in _NAMES.items()}
_AS_TYPE = {role: re.compile(f"({words}){_NUMBER}") for role, words in _TYPES.items()}


def _first_match(patterns: dict[Role, re.Pattern[str]], text: str) -> Role | None:
    words = " ".join(_WORD.findall(text[:_LONGEST].casefold()))
    return next((role for role, pattern in patterns.items() if pattern.fullmatch(words)), None)


def role_in_name(text: str) -> Role | None:
    """The role that a name such as STD1, BLK, LQC or SPL3 gives away."""
    return _first_match(_AS_NAME, text)


def role_in_type(text: str) -> Role | None:
    """The role in a cell of a type column, such as “Quality Control”."""
    role = role_in_name(text)
    return _first_match(_AS_TYPE, text) if role is None else role


def typed_role(word: str) -> Role:
    if (role := role_in_type(word)) is None:
        *most, last = ROLE_NAMES.values()
        raise CurvefitError(f"“{word}” is not a role: choose {', '.join(most)} or {last}.")
    return role
