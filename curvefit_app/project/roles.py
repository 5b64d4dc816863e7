"""The parts that a sample can play. A new role is one member of `Role`.

It is then recognised in files and maps, offered by Treat as and `--treat`, coloured on the plate,
saved, and fitted or read as its record says.
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated

from msgspec import Meta

from curvefit_app.errors import CurvefitError

_LONGEST = 80  # characters of a cell that are read
_WORD = re.compile(r"[^\W\d_]+|\d+|[+±]")
_LEVEL = r"(low?|mid(dle)?|med(ium)?|hi(gh)?|[lu]loq|dil(ution)?|[lmh])"
_NUMBER = r"( (level|lvl|l|no|nr))?( [a-h])?( \d.*)?"  # STD A, Cal level 2, Std 0.5 ng/mL


@dataclass(frozen=True, kw_only=True)
class RoleFacts:
    """`names` and `types` are patterns for a whole cell, in lower case and with single spaces.

    So not every “blank” is one: a field blank or a spiked blank is a sample to be read.
    """

    label: str
    tip: str
    colour: str  # of its wells
    names: str  # these give the role away, even as a sample's name
    types: str = ""  # these do so only in a column of types
    not_fitted: str = ""  # the reason shown for its rows, if they are never fitted
    has_x: bool = True  # whether its x is a known value
    is_read: bool = False  # off the curve; with no x of its own, it is listed among the unknowns


class Role(IntEnum):
    """Members count from 0, so that an array of bytes holds the role of every row."""

    facts: RoleFacts

    def __new__(cls, facts: RoleFacts) -> "Role":
        role = int.__new__(cls, len(cls.__members__))
        role._value_, role.facts = int(role), facts
        return role

    STANDARD = RoleFacts(
        label="standard",
        tip="Fitted, and judged by how it reads back.",
        colour="#0072B2",
        names=r"(cal(ib(ration)?)? ?)?(standards?|stds?|stnd)( curve)?|cal|calib|cs"
        r"|calibrat(ors?|ion)|calibrants?|[eé]talon|kalibrator",
        types=r"s|(standard|std) bracket|bracket(ing)? standard|b 0|bo",
    )
    ANCHOR = RoleFacts(
        label="anchor",
        tip="Fitted, but not judged, and not part of the range.",
        colour="#332288",
        names=r"anchor( point)?",
    )
    BLANK = RoleFacts(  # fitted only at x = 0, and only while no acceptance limits apply
        label="blank",
        tip="Serves for subtraction and detection limits.",
        colour="#BFE0F5",
        names=r"((reagent|calibration|cal|matrix|assay|buffer|plate|plasma|serum|single) ?)?"
        r"(blanks?|blk|blnk|blanc|blanco|leerwert|blindwert)"
        r"|zero( sample)?(?! (\d+ )?(h|hrs?|hours?|min|d|days?)\b)",  # “Zero h” is a time
        types=r"b|bl|background|buffer",
    )
    UNKNOWN = RoleFacts(
        label="unknown",
        tip="Read off the curve.",
        colour="#F2C661",
        names=r"(unknowns?|unkn?|unkw|samples?|spl|smpl?)( samples?)?|probe|[eé]chantillon",
        types=r"u|x|analyte|test|patient|specimen|subject|study sample|unbekannt",
        not_fitted="an unknown",
        has_x=False,
        is_read=True,
    )
    QC = RoleFacts(
        label="QC",
        tip="Read back and judged, but never fitted.",
        colour="#009E73",
        names=rf"({_LEVEL} ?|gm)?(qcs?|quality controls?)( ?{_LEVEL}| samples?| check| standard)?"
        r"|ccv|icv|check (standard|std)",
        types=r"q|check",
        not_fitted="a QC, which is only read back",
        is_read=True,
    )
    CONTROL = RoleFacts(
        label="control",
        tip="Read off the curve, but not judged.",
        colour="#CC79A7",
        names=r"((pos(itive)?|neg(ative)?|high|low|no template) ?)?(controls?|ctrl|ctl)"
        r"( (pos(itive)?|neg(ative)?|high|low))?|ntc|nrt|nsb|kontrolle",
        types=r"pos(itive)?|neg(ative)?|pc|nc",
        not_fitted="a control",
        has_x=False,
        is_read=True,
    )
    IGNORED = RoleFacts(
        label="ignored",
        tip="Neither fitted nor read, and not counted as failed.",
        colour="#A3ABB5",
        names=r"(double|dbl|solvent) ?(blank|blk)|dblk|solvent|wash|rinse|empty|unused|ignored?"
        r"|sst|system suitability",
        types=r"none|skip|omit(ted)?|excluded?",
        not_fitted="ignored",
        has_x=False,
    )

    @property
    def key(self) -> str:
        """As it is saved."""
        return self.name.lower()

    @property
    def label(self) -> str:
        return self.facts.label


ROLES = {role.key: role for role in Role}
RoleName = Annotated[str, Meta(pattern=rf"^({'|'.join(ROLES)})\Z")]
WITHOUT_X = tuple(role for role in Role if not role.facts.has_x)
READ_AS_UNKNOWNS = tuple(role for role in WITHOUT_X if role.facts.is_read)
REASONS_OF_READ_ROWS = {role.facts.not_fitted for role in Role if role.facts.is_read}
"""Rows that are not fitted for these reasons are still used, and do not count as left out."""

_AS_NAME = {role: re.compile(f"({role.facts.names}){_NUMBER}") for role in Role}
_AS_TYPE = {role: re.compile(f"({role.facts.types}){_NUMBER}") for role in Role if role.facts.types}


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
        *most, last = (each.label for each in Role)
        raise CurvefitError(f"“{word}” is not a role: choose {', '.join(most)} or {last}.")
    return role
