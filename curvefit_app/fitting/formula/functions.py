"""The functions that formulas may use. One row gives the value, derivatives and spellings."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import cheb2poly

from curvefit_app import limits
from curvefit_app.fitting.formula import special
from curvefit_app.fitting.formula.tree import Call, Node, Number, add, multiply, power

ARGUMENTS = ("u", "v", "w")


@dataclass(frozen=True)
class Function:
    """A function of the arguments u, v, w.

    `slopes` holds its derivative in each argument, as a formula. A spelling is a name, or a
    pattern in which {0}, {1} stand for the arguments. One left empty is the function's own name,
    and `excel` is None where Excel has nothing like it. Python and Excel write out the
    `expansion` in its place, where there is one.
    """

    name: str
    value: Callable[..., Any]
    slopes: tuple[str, ...]
    aliases: tuple[str, ...] = ()
    python: str = ""
    excel: str | None = ""
    latex: str = ""
    c: str = ""
    expansion: Callable[[Node], Node] | None = None


def _scipy(name: str) -> str:
    """Python source that calls a scipy.special function without needing an import line."""
    return f"__import__('scipy.special').special.{name}"


def _horner(coefficients: Sequence[float], u: Node) -> Node:
    """An even or odd polynomial, nested in u²."""
    nested: Node = Number(0.0)
    for coefficient in coefficients[::-2]:
        nested = add(Number(float(coefficient)), multiply(power(u, 2), nested))
    return nested if len(coefficients) % 2 else multiply(u, nested)


def _chebyshev(degree: int) -> Function:
    lower = [f"{degree * (2 if k else 1)}*T{k}(u)" for k in range(degree - 1, -1, -2)]
    return Function(
        f"T{degree}",
        partial(special.chebyshev, degree),
        ("+".join(lower) or "0",),
        latex=f"T_{{{degree}}}",
        c=f"chebyshev({degree}, {{0}})",
        expansion=lambda u: _horner(cheb2poly([0] * degree + [1]).tolist(), u),
    )


COMPARISONS = {
    "<": (np.less, "<", "<"),
    "<=": (np.less_equal, "≤", r"\leq"),
    ">": (np.greater, ">", ">"),
    ">=": (np.greater_equal, "≥", r"\geq"),
}
"""The test, and its sign as text and as LaTeX."""

_BELL = f"{2 / math.sqrt(math.pi)}*exp(-u^2)"
_WIDTHS = "{0}, abs({1}), abs({2})"

_ROWS = (
    Function("exp", np.exp, ("exp(u)",), latex=r"\exp"),
    Function("expm1", np.expm1, ("exp(u)",), excel="(EXP({0})-1)"),
    Function("ln", np.log, ("1/u",), ("log",), python="log", c="log", latex=r"\ln"),
    Function("log1p", np.log1p, ("1/(1+u)",), excel="LN(1+({0}))"),
    Function("log10", np.log10, ("1/(u*ln(10))",), ("lg",), latex=r"\log_{10}"),
    Function("log2", np.log2, ("1/(u*ln(2))",), excel="LOG({0},2)", latex=r"\log_{2}"),
    Function("sqrt", np.sqrt, ("0.5/sqrt(u)",), latex=r"\sqrt{{{0}}}"),
    Function(
        "cbrt",
        np.cbrt,
        ("1/(3*cbrt(u)^2)",),
        excel="(SIGN({0})*ABS({0})^(1/3))",
        latex=r"\sqrt[3]{{{0}}}",
    ),
    Function("abs", np.abs, ("sign(u)",), latex=r"\left|{0}\right|", c="fabs"),
    Function(
        "sign",
        np.sign,
        ("0",),
        python="(1.0*({0} > 0) - 1.0*({0} < 0))",
        c="({0} > 0.0 ? 1.0 : {0} < 0.0 ? -1.0 : 0.0)",
    ),
    Function("floor", np.floor, ("0",), excel="INT"),
    Function("ceil", np.ceil, ("0",), excel="(-INT(-({0})))"),
    Function("sin", np.sin, ("cos(u)",), latex=r"\sin"),
    Function("cos", np.cos, ("-sin(u)",), latex=r"\cos"),
    Function("tan", np.tan, ("1/cos(u)^2",), latex=r"\tan"),
    Function("asin", np.arcsin, ("1/sqrt(1-u^2)",), ("arcsin",), latex=r"\arcsin"),
    Function("acos", np.arccos, ("-1/sqrt(1-u^2)",), ("arccos",), latex=r"\arccos"),
    Function("atan", np.arctan, ("1/(1+u^2)",), ("arctan",), latex=r"\arctan"),
    Function(
        "atan2", np.arctan2, ("v/(u^2+v^2)", "-u/(u^2+v^2)"), ("arctan2",), excel="ATAN2({1},{0})"
    ),
    Function("sinh", np.sinh, ("cosh(u)",), latex=r"\sinh"),
    Function("cosh", np.cosh, ("sinh(u)",), latex=r"\cosh"),
    Function("tanh", np.tanh, ("1/cosh(u)^2",), latex=r"\tanh"),
    Function("asinh", np.arcsinh, ("1/sqrt(u^2+1)",), ("arcsinh",)),
    Function("acosh", np.arccosh, ("1/sqrt(u^2-1)",), ("arccosh",)),
    Function("atanh", np.arctanh, ("1/(1-u^2)",), ("arctanh",)),
    Function("erf", special.from_scipy("erf"), (_BELL,), python=_scipy("erf")),
    Function("erfc", special.from_scipy("erfc"), (f"-{_BELL}",), python=_scipy("erfc")),
    # Python's min and numpy's are different functions, so neither name would serve both.
    Function(
        "min",
        np.minimum,
        ("u<=v", "u>v"),
        ("minimum",),
        python="(({0})*({0} <= {1}) + ({1})*({0} > {1}))",
        latex=r"\min",
        c="fmin",
    ),
    Function(
        "max",
        np.maximum,
        ("u>=v", "u<v"),
        ("maximum",),
        python="(({0})*({0} >= {1}) + ({1})*({0} < {1}))",
        latex=r"\max",
        c="fmax",
    ),
    Function(
        "voigt",
        special.voigt,
        tuple(f"_part{i}(_voigt_slopes(u,v,w))" for i in range(3)),
        python=f"{_scipy('voigt_profile')}({_WIDTHS})",
        excel=None,
    ),
    *map(_chebyshev, range(limits.DEGREE + 1)),
    *(
        Function(sign, partial(special.compare, test), ("0", "0"))
        for sign, (test, _, _) in COMPARISONS.items()
    ),
    # Names that start with _ appear only in derivatives.
    Function("_chain", special.chain, ("v", "u")),
    Function("_voigt_slopes", special.voigt_slopes, ("",) * 3, excel=None),
    *(Function(f"_part{i}", itemgetter(i), ("",), excel=None) for i in range(3)),
)

FUNCTIONS = {name: row for row in _ROWS for name in (row.name, *row.aliases)}


def call(function_name: str, *nodes: Node) -> Node:
    """The named function of `nodes`. Any of its spellings will do."""
    return Call(FUNCTIONS[function_name].name, nodes)


def placeholders(arguments: Sequence[Node]) -> dict[str, Node]:
    """What the names in a function's `slopes` stand for in one call."""
    return dict(zip(ARGUMENTS, arguments, strict=False))
