"""Mathematics reads left to right, whatever script its names are in."""

import re

_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"  # Hebrew, Arabic and their neighbours
_PHRASE = re.compile(rf"{_LETTER}+(?:[ _'\"-]+{_LETTER}+)*")
_MARK = "\u200e"  # invisible, and counts as a left-to-right letter


def left_to_right(equation: str) -> str:
    """For display: a right-to-left name would otherwise mirror the signs and numbers around it."""
    return _PHRASE.sub(rf"{_MARK}\g<0>{_MARK}", equation)
