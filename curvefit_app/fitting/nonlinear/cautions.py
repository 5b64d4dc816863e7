"""The notices that say how far a curve's parameters can be trusted."""

from collections.abc import Iterator, Sequence
from itertools import compress

from curvefit_app.errors import Notice, listing
from curvefit_app.fitting.nonlinear.definition import CurveDefinition
from curvefit_app.fitting.nonlinear.identifiability import Identifiability

_BY_CHANCE = 0.05
_REMEDY = "Fix a parameter, widen the range of x, or use a simpler curve."
_TEXTS = {
    "undetermined": "The data do not determine {}: very different values fit about as well. "
    + _REMEDY,
    "poorly-determined": "The data hardly determine {}: go by the interval, not the error. "
    + _REMEDY,
    "may-be-noise": "Noise alone often gives as large a value of {}, so what was found may not be "
    "real, and its errors are too small.",
    "at-bound": "The fit stopped at a bound of {}, so no error is given there, and the other "
    "errors take that value as exact.",
}


def cautions(
    definition: CurveDefinition,
    free: Sequence[str],
    known: Identifiability,
    undetermined: Sequence[str],
) -> Iterator[Notice]:
    """`free` names the entries of `known`. A parameter is named once, for its gravest fault."""
    faint = compress(free, known.chances() > _BY_CHANCE if definition.sought else ())
    found = {
        "undetermined": undetermined,
        "at-bound": [*compress(free, known.at_bound)],
        "may-be-noise": [name for name in faint if definition.sought.get(name) in free],
        "poorly-determined": [*compress(free, known.vague)],
    }
    left = list(definition.meanings)
    for code, names in found.items():
        if named := [name for name in left if name in names]:
            yield Notice(code, _TEXTS[code].format(listing(named, 24)))
            left = [name for name in left if name not in named]
