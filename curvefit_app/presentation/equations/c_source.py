"""The fitted curves as C99 functions that need only <math.h>."""

import re
import textwrap

import numpy as np

from curvefit_app.analysis.description import conventions, describe
from curvefit_app.analysis.diagnosis.notices import notices_of
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.fitting.formula import names
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.equations.formulas import exact_formula
from curvefit_app.presentation.equations.short_equation import undetermined_note
from curvefit_app.presentation.wording import left_out
from curvefit_app.version import __version__

_WIDTH = 92
_MOST_ROW_RANGES = 100
_VOIGT_TERMS = 40

_CHEBYSHEV = """\
/* The Chebyshev polynomial of this degree. */
static double chebyshev(int degree, double u)
{
    double previous = u, current = 1.0;
    for (int i = 0; i < degree; i++) {
        double next = 2.0 * u * current - previous;
        previous = current;
        current = next;
    }
    return current;
}
"""

_VOIGT = """\
/* The Voigt profile of unit area, by Weideman's rational series (1994). */
static double voigt(double x, double sigma, double gamma)
{{
    static const double series[] = {{
{series}
    }};
    const double pi = 3.141592653589793, l = {l!r}, width = fabs(sigma) * sqrt(2.0);
    if (width <= 1e-9 * fabs(gamma))
        return fabs(gamma) / (pi * (x * x + gamma * gamma));
    /* q = 1/(l - iz) and s = (l + iz)q, as real and imaginary parts. */
    const double a = l + fabs(gamma) / width, b = x / width;
    const double qr = a / (a * a + b * b), qi = b / (a * a + b * b);
    const double sr = 2.0 * l * qr - 1.0, si = 2.0 * l * qi;
    double pr = 0.0, pim = 0.0;
    for (int i = 0; i < {count}; i++) {{
        double next = pr * sr - pim * si + series[i];
        pim = pr * si + pim * sr;
        pr = next;
    }}
    return (2.0 * (pr * (qr * qr - qi * qi) - 2.0 * pim * qr * qi) + qr / sqrt(pi))
        / (width * sqrt(pi));
}}
"""


def c_source(outcome: Outcome) -> str:
    """One curve is `curve`, and several are `curve_1`, `curve_2`, … as placed in the results."""
    fits, places = outcome.require_fits(), {r: i for i, r in enumerate(outcome.results, 1)}
    bodies = [exact_formula(fit, "c") for _, fit in fits]
    parts = [f"/* Fitted by Curvefit {__version__}. */\n#include <math.h>\n"]
    if any("chebyshev(" in body for body in bodies):
        parts.append(_CHEBYSHEV)
    if any("voigt(" in body for body in bodies):
        parts.append(_voigt())
    for (result, fit), body in zip(fits, bodies, strict=True):
        name = f"curve_{places[result]}" if len(places) > 1 else "curve"
        parts.append(_comment(_about(outcome, result, fit)) + _function(name, fit, body))
    return "\n".join(parts)


def _about(outcome: Outcome, result: Result, fit: Fit) -> list[str]:
    lines = [f"{describe(fit)}; {fit.n} points.", f"Returns {result.curve.y_title}."]
    if len(outcome.results) > 1:
        lines.insert(0, result.curve.label)
    unit = outcome.analysis.settings.columns.time_unit
    for name, axis, (low, high) in zip(fit.domain.names, outcome.x, fit.domain.ranges, strict=True):
        since = f", in {unit} since {axis.origin}" if axis.origin else ""
        lines.append(f"{name} is {axis.name}{since}, fitted from {low:.12g} to {high:.12g}.")
    if loose := undetermined_note(fit):
        lines.append(f"It holds only over that range, as some values are {loose}.")
    lines.append(f"Left out: {left_out(outcome, result, _MOST_ROW_RANGES) or 'no rows'}.")
    notices = [notice.text for notice in notices_of(outcome, result)]
    return [*lines, *conventions(outcome, result, fit), *notices]


def _comment(lines: list[str]) -> str:
    """Users' text cannot end the comment, open another, splice a line or make a trigraph."""
    safe = []
    for line in lines:
        line = "".join(c if c.isprintable() else " " for c in line).replace("\\", "/")
        safe += textwrap.wrap(re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", line), _WIDTH)
    return "/*\n" + "".join(f" * {line}\n" for line in safe) + " */\n"


def _function(name: str, fit: Fit, body: str) -> str:
    inputs, used = fit.domain.names, names(fit.exact_tree) if fit.exact_tree else ()
    unused = "".join(f"    (void){x};\n" for x in inputs if x not in used)
    arguments = ", ".join(f"double {x}" for x in inputs)
    return f"double {name}({arguments})\n{{\n{unused}{_wrapped(f'return {body};', 4)}\n}}\n"


def _wrapped(code: str, indent: int) -> str:
    return textwrap.fill(
        code,
        _WIDTH,
        initial_indent=" " * indent,
        subsequent_indent=" " * 8,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _voigt() -> str:
    """The series' coefficients are the Fourier coefficients of (l² + t²)·exp(−t²)."""
    count, scale = _VOIGT_TERMS, float(np.sqrt(_VOIGT_TERMS / np.sqrt(2)))
    angles = np.arange(1 - 2 * count, 2 * count) * np.pi / (2 * count)
    t = scale * np.tan(angles / 2)
    waves = np.cos(np.outer(np.arange(count, 0, -1), angles))
    series = waves @ (np.exp(-t * t) * (scale**2 + t * t)) / (4 * count)
    listed = _wrapped(", ".join(map(repr, series.tolist())), 8)
    return _VOIGT.format(series=listed, l=scale, count=count)
