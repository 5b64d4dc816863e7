"""Files and methods for the batch's tests."""

import csv

import numpy as np

from curvefit_app.fitting.spec import FitSpec, Weighting
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading.method import method_of, save_method
from curvefit_app.project.loading.opening import blank_analysis

CONC = np.repeat([1.0, 2, 5, 10, 20, 30, 40, 50], 3)


def standards(path, seed=0, more=""):
    """Writes a calibration, and gives its responses."""
    y = (0.004 + 0.02 * CONC) * (1 + 0.02 * np.random.default_rng(seed).normal(size=len(CONC)))
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = "".join(f"{a},{b}\n" for a, b in zip(CONC, y, strict=True))
    path.write_text(f"conc,abs\n{lines}{more}", encoding="utf-8")
    return y


def analysis(**settings):
    """A straight line of abs against conc, weighted by 1/x²."""
    fit = FitSpec(weighting=Weighting(kind="1/x^2"))
    return blank_analysis().with_settings(**{"x": ("conc",), "y": ("abs",), "fit": fit} | settings)


def method(*items, **settings):
    return method_of(analysis(**settings), ExportChoices(items))


def method_file(folder, *items):
    save_method(method(*items), folder / "assay.curvefit-method")
    return folder / "assay.curvefit-method"


def rows_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def rows_of(summary):
    return [dict(zip(summary.sheet.header, row, strict=True)) for row in summary.sheet.rows()]
