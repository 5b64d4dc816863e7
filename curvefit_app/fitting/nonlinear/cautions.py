"""The notices that say how far a curve's parameters can be trusted."""

from collections.abc import Iterator, Sequence
from itertools import compress

from curvefit_app.errors import Notice, listing
from curvefit_app.fitting.nonlinear.form import Form
from curvefit_app.fitting.nonlinear.identifiability import Verdict

_BY_CHANCE = 0.05
_REMEDY = "Fix a parameter, widen the range of x, or use a simpler curve."
_TEXTS = {
    "undetermined": "The data do not determine {}: very different values fit about as well. "
    + _REMEDY,
    "poorly-determined": "The data hardly determine {}: the interval shown is only a rough guide. "
    + _REMEDY,
    "may-be-noise": "Noise alone often gives as large a value of {}, so what was found may not be "
    "real, and its errors are too small.",
    "at-bound": "The fit stopped at a bound of {}, so no error is given there, and the other "
    "errors take that value as exact.",
}


def cautions(
    form: Form, free: Sequence[str], verdict: Verdict, undetermined: Sequence[str]
) -> Iterator[Notice]:
    """`free` names the verdict's entries. A parameter is named once, for its gravest fault."""
    faint = compress(free, verdict.chances > _BY_CHANCE)
    found = {
        "undetermined": undetermined,
        "at-bound": [*compress(free, verdict.at_bound)],
        "may-be-noise": [name for name in faint if form.sought.get(name) in free],
        "poorly-determined": [*compress(free, verdict.vague)],
    }
    left = list(form.meanings)
    for code, names in found.items():
        if named := [name for name in left if name in names]:
            yield Notice(code, _TEXTS[code].format(listing(named, 24)))
            left = [name for name in left if name not in named]
