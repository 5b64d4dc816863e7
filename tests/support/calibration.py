"""Projects from arrays, and the command's JSON, for the calibration and diagnostics tests."""

import contextlib
import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.readings.calibration import unknowns_of
from curvefit_app.cli import main
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset
from curvefit_app.project.records import Unknown
from curvefit_app.project.settings import ColumnChoice, Settings
from curvefit_app.tables.table import Column, Table

MISJUDGED = Path(__file__).parents[1] / "data" / "misjudged"
LEVELS = np.array([0.5, 1, 2, 5, 10, 20, 50, 100])
TRIPLICATES = LEVELS.repeat(3)
DOSES = np.array([0, 7.8, 15.6, 31.25, 62.5, 125, 250, 500, 1000, 2000])


def four_pl(dose, bottom=0.06, top=2.8, ec50=240.0, hill=1.15):
    return bottom + (top - bottom) * dose**hill / (dose**hill + ec50**hill)


def analysis_of(x, y, weights="none", model="polynomial", robust=False, columns=(), **options):
    named = {"conc": x, "abs": y, **dict(columns)}
    table = Table(tuple(Column(name, np.array(values, float)) for name, values in named.items()))
    analysis = Analysis(Dataset(table), Settings(ColumnChoice(x=("conc",), y=("abs",)))).with_fit(
        robust=robust
    )
    return analysis.with_weighting(kind=weights).with_model(kind=model, options=options)


def analysed(analysis):
    """The analysis and its one result."""
    outcome = analyse(analysis)
    if outcome.failure:
        raise outcome.failure
    return outcome, outcome.results[0]


def with_readings(analysis, readings):
    unknowns = (Unknown(readings=tuple(np.atleast_1d(r).astype(float).tolist())) for r in readings)
    return replace(analysis, unknowns=tuple(unknowns))


def read_off(analysis, *readings):
    return unknowns_of(*analysed(with_readings(analysis, readings)))


def printed(*words):
    """What `curvefit fit` prints."""
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main(["fit", *map(str, words)]) == 0
    return out.getvalue()


def command(*words):
    """The first curve of `curvefit fit --json`."""
    return json.loads(printed(*words, "--json"))["fits"][0]


def codes(entry):
    return {notice["code"] for notice in entry["notices"]}


def within_chance(hits, count, low, high):
    """Whether a rate from `low` to `high` could give so many hits: three binomial SDs each way."""
    below, above = (3 * np.sqrt(rate * (1 - rate) / count) for rate in (low, high))
    return low - below <= hits / count <= high + above
