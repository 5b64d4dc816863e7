"""Each export, and saving and opening a project, beside pandas, matplotlib and numpy."""

import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from curvefit_app.analysis.outcome import analyse
from curvefit_app.export.formats import FORMATS, write
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.project import Project
from curvefit_app.project.settings import ColumnChoice, Settings
from curvefit_app.project.storage.project_file import load_project, save_project
from curvefit_app.tables.table import Column, Table
from tests.benchmarks.timing import Row, seconds

SIZES = {"20": 20, "10⁴": 10**4, "10⁶": 10**6}
MOST_FOR_EXCEL = 10**5  # to_excel would take minutes on more


def plain_figure(x, y, curve, path):
    """Points, curve and residuals, as one would script them."""
    figure = Figure((160 / 25.4, 115 / 25.4), layout="constrained")
    main, strip = figure.subplots(2, sharex=True, height_ratios=(4, 1))
    main.plot(x, y, ".", rasterized=len(x) > 2000)
    main.plot(*curve.linspace(400))
    strip.plot(x, y - curve(x), ".", rasterized=len(x) > 2000)
    main.set_ylabel("y")
    strip.set(xlabel="x", ylabel="Residual")
    figure.savefig(path, dpi=300)


def savez(path, **arrays):
    with path.open("wb") as file:
        np.savez(file, **arrays)
        file.flush()
        os.fsync(file.fileno())


def rows_for(label, count, folder):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, count)
    y = 1 + x - 0.05 * x**2 + rng.normal(0, 0.2, count)
    analysis = Analysis(
        Dataset(Table((Column("x", x), Column("y", y)))), Settings(ColumnChoice(("x",), ("y",)))
    )
    analysis, curve = analysis.with_options(degree=2), np.polynomial.Polynomial.fit(x, y, 2)
    columns = {"x": x, "y": y, "fitted": curve(x), "residual": y - curve(x), "weight": 1.0}
    frame, timed = pd.DataFrame(columns), partial(seconds, repeat=3, budget=1.0)

    def export(key):
        """From a fresh fit each time, so that no diagnostics are left over from another export."""
        ready = [analyse(analysis) for _ in range(3)]
        return timed(lambda: write({folder / "ours": FORMATS[key]}, ready.pop(), ExportChoices()))

    def figure(kind):
        return "matplotlib", partial(plain_figure, x, y, curve, folder / f"peer.{kind}")

    peers = {
        "coefficients-csv": None,
        "fitted-csv": ("to_csv", partial(frame.to_csv, folder / "peer.csv")),
        "json": None,
        "values-json": ("to_json", partial(frame.to_json, folder / "peer", double_precision=15)),
        "workbook": ("to_excel", partial(frame.to_excel, folder / "p.xlsx", engine="xlsxwriter")),
        **{f"figure-{kind}": figure(kind) for kind in ("png", "svg", "pdf")},
        "report": None,
    }
    for key, peer in peers.items():
        row = Row(f"export {FORMATS[key].label}, {label} rows", export(key))
        if peer and (key != "workbook" or count <= MOST_FOR_EXCEL):
            row.peer_name, row.peer = peer[0], timed(peer[1])
        yield row
    path, npz = folder / "work.curvefit", folder / "peer.npz"
    ours, peer = (
        timed(lambda: save_project(Project.of(analysis), path)),
        timed(lambda: savez(npz, x=x, y=y)),
    )
    yield Row(f"save a project, {label} rows", ours, "savez", peer)
    ours, peer = timed(lambda: load_project(path).analysis), timed(lambda: dict(np.load(npz)))
    yield Row(f"open a project, {label} rows", ours, "numpy.load", peer)


def run():
    with tempfile.TemporaryDirectory() as folder:
        for label, count in SIZES.items():
            yield from rows_for(label, count, Path(folder))
