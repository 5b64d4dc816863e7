"""Write a tree as text for the screen, Python, C, an Excel formula or LaTeX."""

import keyword
import math
import re
from collections.abc import Mapping
from enum import IntEnum
from types import MappingProxyType
from typing import Literal

from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.formula.functions import COMPARISONS, FUNCTIONS, Function
from curvefit_app.fitting.formula.tokens import NAME, SUPERSCRIPTS
from curvefit_app.fitting.formula.tree import (
    ONE,
    Call,
    Name,
    Node,
    Number,
    Power,
    Product,
    Reciprocal,
    Sum,
    multiply,
    negate,
)

Style = Literal["text", "python", "excel", "latex", "c"]


class _Binding(IntEnum):
    """How tightly a piece of text holds together."""

    SUM = 0  # and anything that starts with a minus sign
    PRODUCT = 1
    POWER = 2
    ATOM = 3


_Piece = tuple[str, _Binding]
_TO_SUPERSCRIPT = str.maketrans("0123456789-", SUPERSCRIPTS)


def render(node: Node, style: Style, labels: Mapping[str, str] = MappingProxyType({})) -> str:
    """The formula in `style`, with each name in `labels` replaced by the user's own."""
    writer = {"text": _Text, "python": _Python, "excel": _Excel, "latex": _Latex, "c": _C}[style]
    try:
        return writer(labels).write(node)[0]
    except RecursionError:  # Chebyshev polynomials of one another, written out
        raise CurvefitError("The formula is nested too deeply to write out.") from None


def _is_negative(node: Node) -> bool:
    first = node.factors[0] if isinstance(node, Product) else node
    return isinstance(first, Number) and first.value < 0


def _digits(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


class _Text:
    """The screen's style. The others change only what they must."""

    minus, times, space, pi = "−", "·", " ", "π"
    brackets = "({})"
    longest = 2_000_000

    def __init__(self, labels: Mapping[str, str]) -> None:
        self.labels = labels

    def write(self, node: Node) -> _Piece:
        if _is_negative(node):
            return self.negative(negate(node)), _Binding.SUM
        match node:
            case Number(value):
                return (self.pi, _Binding.ATOM) if value == math.pi else self.number(abs(value))
            case Name(name):
                return self.name(self.labels.get(name, name)), _Binding.ATOM
            case Sum(terms):
                piece = self.sum(terms), _Binding.SUM
            case Product() | Reciprocal():
                factors = node.factors if isinstance(node, Product) else (node,)
                piece = self.product(factors), _Binding.PRODUCT
            case Power(base, exponent):
                piece = self.power(base, exponent)
            case Call("_chain", factors):
                piece = self.write(multiply(*factors))
            case Call(sign, (left, right)) if sign in COMPARISONS:
                piece = self.comparison(self.write(left)[0], sign, self.write(right)[0])
            case Call(function, arguments):
                piece = self.call(FUNCTIONS[function], arguments)
        if len(piece[0]) > self.longest:
            raise CurvefitError(f"The formula would need more than {self.longest:,} characters.")
        return piece

    def operand(self, node: Node, least: _Binding) -> str:
        text, binding = self.write(node)
        return text if binding >= least else self.brackets.format(text)

    def number(self, value: float) -> _Piece:
        return _digits(value), _Binding.ATOM

    def name(self, name: str) -> str:
        return name if NAME.fullmatch(name) else f"[{name.replace(']', ']]')}]"

    def negative(self, node: Node) -> str:
        return self.minus + self.operand(node, _Binding.PRODUCT)

    def sum(self, terms: tuple[Node, ...]) -> str:
        pieces = [self.write(terms[0])[0]]
        for term in terms[1:]:
            sign, size = (self.minus, negate(term)) if _is_negative(term) else ("+", term)
            pieces += sign, self.operand(size, _Binding.PRODUCT)
        return self.space.join(pieces)

    def product(self, factors: tuple[Node, ...]) -> str:
        text = "".join(
            "/" + self.operand(factor.divisor, _Binding.POWER)
            if isinstance(factor, Reciprocal)
            else self.times + self.operand(factor, _Binding.PRODUCT)
            for factor in factors
        )
        return "1" + text if text[0] == "/" else text.removeprefix(self.times)

    def power(self, base: Node, exponent: Node) -> _Piece:
        if isinstance(exponent, Number) and abs(exponent.value) < 1e3 and exponent.value % 1 == 0:
            raised = _digits(exponent.value).translate(_TO_SUPERSCRIPT)
        else:
            raised = "^" + self.operand(exponent, _Binding.ATOM)
        return self.operand(base, _Binding.ATOM) + raised, _Binding.POWER

    def comparison(self, left: str, sign: str, right: str) -> _Piece:
        return f"({left} {COMPARISONS[sign][1]} {right})", _Binding.ATOM

    def call(self, function: Function, arguments: tuple[Node, ...]) -> _Piece:
        return self.spell(function.name, arguments)

    def spell(self, spelling: str, arguments: tuple[Node, ...]) -> _Piece:
        texts = [self.write(argument)[0] for argument in arguments]
        if "{0}" in spelling:
            return spelling.format(*texts), _Binding.ATOM
        return spelling + self.brackets.format(f",{self.space}".join(texts)), _Binding.ATOM


class _Python(_Text):
    minus, times, pi = "-", "*", repr(math.pi)

    def number(self, value: float) -> _Piece:
        # Python's whole numbers never overflow, so 9**9**9 would not end.
        return repr(float(value)), _Binding.ATOM

    def name(self, name: str) -> str:
        word = "".join(c if f"_{c}".isidentifier() else " " for c in name)
        word = "_".join(word.split())
        if not word.isidentifier():
            return f"_{word}"
        return f"{word}_" if keyword.iskeyword(word) or word in FUNCTIONS else word

    def power(self, base: Node, exponent: Node) -> _Piece:
        # Any higher power stays a float, or an array of whole numbers would silently wrap round.
        raised = "2" if exponent == Number(2) else self.operand(exponent, _Binding.ATOM)
        return f"{self.operand(base, _Binding.ATOM)}**{raised}", _Binding.POWER

    def comparison(self, left: str, sign: str, right: str) -> _Piece:
        # numpy's booleans neither add up nor take a minus sign.
        return f"1.0*({left} {sign} {right})", _Binding.PRODUCT

    def call(self, function: Function, arguments: tuple[Node, ...]) -> _Piece:
        if function.expansion:
            return self.write(function.expansion(*arguments))
        return self.spell(function.python or function.name, arguments)


class _C(_Text):
    """`chebyshev` and `voigt` are not in <math.h>, so the file that uses them must define them."""

    minus, times, pi = "-", " * ", repr(math.pi)

    def number(self, value: float) -> _Piece:
        return repr(float(value)) if math.isfinite(value) else "HUGE_VAL", _Binding.ATOM

    def power(self, base: Node, exponent: Node) -> _Piece:
        return self.spell("pow", (base, exponent))

    def comparison(self, left: str, sign: str, right: str) -> _Piece:
        return f"({left} {sign} {right} ? 1.0 : 0.0)", _Binding.ATOM

    def call(self, function: Function, arguments: tuple[Node, ...]) -> _Piece:
        return self.spell(function.c or function.name, arguments)


class _Excel(_Text):
    minus, times, space, pi = "-", "*", "", "PI()"
    longest = 8_191

    def number(self, value: float) -> _Piece:
        if not value < 1e308:
            raise CurvefitError(f"Excel cannot hold the number {value}.")
        return _digits(value).upper(), _Binding.ATOM

    def name(self, name: str) -> str:
        return name

    def negative(self, node: Node) -> str:
        text = self.operand(node, _Binding.PRODUCT)
        return f"-({text})" if "^" in text else f"-{text}"  # Excel reads -A1^2 as (-A1)^2

    def power(self, base: Node, exponent: Node) -> _Piece:
        raised = self.operand(exponent, _Binding.ATOM)
        text = f"{self.operand(base, _Binding.ATOM)}^{raised}"
        if isinstance(exponent, Number) or (isinstance(base, Number) and base.value):
            return text, _Binding.POWER
        return f"IF({raised}=0,1,{text})", _Binding.ATOM  # Excel has no 0^0

    def comparison(self, left: str, sign: str, right: str) -> _Piece:
        return f"IF({left}{sign}{right},1,0)", _Binding.ATOM

    def call(self, function: Function, arguments: tuple[Node, ...]) -> _Piece:
        if function.expansion:
            return self.write(function.expansion(*arguments))
        if function.excel is None:
            raise CurvefitError(f"Excel has no {function.name} function.")
        return self.spell(function.excel or function.name.upper(), arguments)


_GREEK = re.compile("alpha|beta|gamma|delta|epsilon|theta|kappa|lambda|mu|rho|sigma|tau|phi|omega")
_LATEX_ESCAPES = str.maketrans(
    {c: f"\\{c}" for c in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "}
)


class _Latex(_Text):
    minus, times, pi = "-", r" \cdot ", r"\pi"
    brackets = r"\left({}\right)"

    def number(self, value: float) -> _Piece:
        mantissa, _, exponent = _digits(value).partition("e")
        if not exponent:
            return mantissa, _Binding.ATOM
        return rf"{mantissa} \times 10^{{{int(exponent)}}}", _Binding.PRODUCT

    def name(self, name: str) -> str:
        if match := re.fullmatch(rf"([A-Za-z]|{_GREEK.pattern})([0-9]*)", name):
            letter = match[1] if len(match[1]) == 1 else f"\\{match[1]}"
            return f"{letter}_{{{match[2]}}}" if match[2] else letter
        return rf"\text{{{name.translate(_LATEX_ESCAPES)}}}"

    def product(self, factors: tuple[Node, ...]) -> str:
        above = [factor for factor in factors if not isinstance(factor, Reciprocal)]
        below = [factor.divisor for factor in factors if isinstance(factor, Reciprocal)]
        if not below:
            return super().product(factors)
        top, bottom = (self.write(multiply(*side))[0] for side in (above or [ONE], below))
        return rf"\frac{{{top}}}{{{bottom}}}"

    def power(self, base: Node, exponent: Node) -> _Piece:
        return f"{self.operand(base, _Binding.ATOM)}^{{{self.write(exponent)[0]}}}", _Binding.POWER

    def comparison(self, left: str, sign: str, right: str) -> _Piece:
        return rf"\left[{left} {COMPARISONS[sign][2]} {right}\right]", _Binding.ATOM

    def call(self, function: Function, arguments: tuple[Node, ...]) -> _Piece:
        return self.spell(function.latex or rf"\operatorname{{{function.name}}}", arguments)
