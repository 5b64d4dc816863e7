"""Subscripts and superscripts, written `_{…}` and `^{…}`, in text that the user typed.

A name from a file is never read this way, so each function is told whether its text is typed.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

HINT = "Write IC_{50} for a subscript, and s^{-1} for a superscript."
SCRIPT_SIZE = 0.72  # of the text's size
RISE = {1: 0.38, 0: 0.0, -1: -0.22}  # likewise, for each level

_SCRIPT = re.compile(r"([_^])\{([^{}]+)\}")


class TextRun(NamedTuple):
    text: str
    level: int = 0  # 1 is raised, and −1 lowered


def _runs(text: str) -> Iterator[TextRun]:
    done = 0
    for match in _SCRIPT.finditer(text):
        yield TextRun(text[done : match.start()])
        if match[1] == "^":
            yield TextRun(re.sub(r"^-(?=\d)", "−", match[2]), 1)
        else:
            yield TextRun(match[2], -1)
        done = match.end()
    yield TextRun(text[done:])


def unmarked(typed: str) -> str:
    """For a place that cannot raise or lower text."""
    return "".join(run.text for run in _runs(typed))


def in_runs(text: str, is_typed: bool, fit: Callable[[str], Sequence[str]]) -> list[list[TextRun]]:
    """The runs of each line. `fit` breaks plain text into lines, and may cut off its end."""
    if not (is_typed and _SCRIPT.search(text)):
        return [[TextRun(line)] for line in fit(text)]
    letters = ((letter, run.level) for run in _runs(text) for letter in run.text)

    def level_of(shown: str) -> int:
        return next((level for letter, level in letters if letter == shown), 0)

    return [
        [TextRun("".join(run), level) for level, run in groupby(line, level_of)]
        for line in fit(unmarked(text))
    ]
