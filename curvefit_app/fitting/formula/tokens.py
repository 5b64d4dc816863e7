"""Split typed text into tokens, and give common typing mistakes their own messages."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from curvefit_app import limits
from curvefit_app.errors import CurvefitError

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_FROM_SUPERSCRIPT = str.maketrans(SUPERSCRIPTS, "0123456789-")
_SPELLINGS = {"^": "**", "≤": "<=", "≥": ">=", "÷": "/"}
_SPELLINGS |= dict.fromkeys("−–", "-") | dict.fromkeys("·×⋅∙∗", "*")

NAME = re.compile(rf"[^\W\d{SUPERSCRIPTS}][^\W{SUPERSCRIPTS}]*")
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    rf"|(?P<name>{NAME.pattern})"
    rf"|(?P<raised>⁻?[{SUPERSCRIPTS[:-1]}]+)"
    r"|(?P<label>\[(?:[^\]]|\]\])*\])"
    rf"|(?P<sign>\*\*|<=|>=|[-+*/<>(),{re.escape(''.join(_SPELLINGS))}])"
    r"|\S"
)
_LEFT_SIDE = re.compile(r"\s*([yY]|[fFyY]\s*\([\w\s,]*\))\s*=(?!=)")
_DEFINED = re.compile(rf"({NAME.pattern})\s*=(?!=)")
_ADVICE = {
    "=": "Type only the right-hand side of the equation, without “=”",
    ".": "A point belongs only inside a number",
} | dict.fromkeys("[]{}", "Use round brackets")

FRAGMENT = 12
TOO_DEEP = f"The formula is nested more than {limits.FORMULA_NESTING} deep"


@dataclass(frozen=True)
class Token:
    kind: Literal["number", "name", "sign"]
    text: str
    position: int


def fault(sentence: str, text: str, position: int) -> CurvefitError:
    """An error whose sentence says where in `text` the fault is."""
    rest = " ".join(text[position:].split())
    shown = "".join(c if c.isprintable() else "?" for c in rest[:FRAGMENT])
    more = "…" if len(rest) > FRAGMENT else ""
    place = f"at character {position + 1}: “{shown}{more}”" if rest else "at the end"
    return CurvefitError(f"{sentence} ({place}).", position)


def steps_in(text: str, start: int, end: int) -> tuple[list[tuple[str, int, int]], int]:
    """The names that are worked out before y, as in `Span=Top-Bottom`, and where y's part begins.

    Each name comes with the start and the end of its own formula.
    """
    found = list(_DEFINED.finditer(text, start, end))
    if len(found) < 2 or found[-1][1] not in "yY" or text[start : found[0].start()].strip():
        return [], start
    ends = (len(text[: later.start()].rstrip().removesuffix(";")) for later in found[1:])
    steps = [(own[1], own.end(), stop) for own, stop in zip(found, ends, strict=False)]
    return steps, found[-1].start()


def tokenise(text: str, start: int, end: int, variables: Collection[str]) -> list[Token]:
    """The tokens of text[start:end], with each operator in Python's spelling."""
    tokens = []
    raised = False
    if left := _LEFT_SIDE.match(text, start, end):
        start = left.end()
    for match in _TOKEN.finditer(text, start, end):
        word, position, kind = match[0], match.start(), match.lastgroup
        if raised and word in ("^", "**"):
            raise fault("Use brackets to show which power comes first", text, position)
        raised = kind == "raised"
        if kind == "number":
            tokens.append(Token("number", word.replace("−", "-"), position))
        elif kind == "name":
            tokens.append(Token("name", word, position))
        elif kind == "label" and (label := word[1:-1].replace("]]", "]")) in variables:
            tokens.append(Token("name", label, position))
        elif kind == "sign":
            tokens.append(Token("sign", _SPELLINGS.get(word, word), position))
        elif raised:
            tokens.append(Token("sign", "**", position))
            tokens.append(Token("number", word.translate(_FROM_SUPERSCRIPT), position))
        else:
            advice = _ADVICE.get(word[0], "This character has no meaning in a formula")
            raise fault(advice, text, position)
    return tokens


def check_order(tokens: list[Token], text: str, end: int, functions: Collection[str]) -> None:
    """Make sure that values and operators alternate, and that brackets pair up."""
    opened: list[tuple[Token, bool]] = []  # with whether the bracket belongs to a function
    after_value = False
    previous = Token("sign", "", 0)
    for token in tokens:
        sign = token.text if token.kind == "sign" else None
        problem = None
        if sign == "(" and previous.kind == "name":
            opened.append((token, True))
        elif after_value and sign in (None, "("):
            problem = _missing_operator(previous, token, functions)
        elif sign == "(":
            opened.append((token, False))
        elif not after_value and sign not in (None, "+", "-"):
            problem = "A number or a name is missing"
        elif sign == ")" and not opened:
            problem = "This bracket was never opened"
        elif sign == ")":
            opened.pop()
        elif sign == "," and not (opened and opened[-1][1]):
            problem = "A comma belongs only between a function's values; write decimals as 1.5"
        if len(opened) > limits.FORMULA_NESTING:
            problem = TOO_DEEP
        if problem:
            raise fault(problem, text, token.position)
        previous, after_value = token, sign in (None, ")")
    if not after_value:
        raise fault("A number or a name is missing", text, end)
    if opened:
        raise fault("This bracket is never closed", text, opened[-1][0].position)


def _missing_operator(previous: Token, token: Token, functions: Collection[str]) -> str:
    if previous.kind == "name" and previous.text.lower() in functions:
        return f"A function needs brackets, as in {previous.text}({token.text})"
    return f"An operator is missing: to multiply, write {previous.text}*{token.text}"
