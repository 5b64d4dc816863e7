"""The formula language: one tree that is parsed, evaluated, differentiated and written out."""

from curvefit_app.fitting.formula.algebra import derivative, linear_parts, substitute
from curvefit_app.fitting.formula.evaluation import Program, evaluate
from curvefit_app.fitting.formula.functions import call
from curvefit_app.fitting.formula.parsing import parse, parse_terms
from curvefit_app.fitting.formula.rendering import Style, render
from curvefit_app.fitting.formula.tree import (
    Name,
    Node,
    Number,
    add,
    divide,
    multiply,
    names,
    negate,
    power,
)

__all__ = [
    "Name",
    "Node",
    "Number",
    "Program",
    "Style",
    "add",
    "call",
    "derivative",
    "divide",
    "evaluate",
    "linear_parts",
    "multiply",
    "names",
    "negate",
    "parse",
    "parse_terms",
    "power",
    "render",
    "substitute",
]
