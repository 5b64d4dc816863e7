"""The simulated ELISA plate, and its results calculated without Curvefit."""

from pathlib import Path

import numpy as np
from scipy.optimize import curve_fit

from curvefit_app.tables.plates.wells import well_named

RUNS = Path(__file__).parent.parent / "data" / "runs"
GRID, LAYOUT = RUNS / "elisa_grid.txt", RUNS / "elisa_layout.csv"


def grid_in(path, title):
    lines = path.read_text().splitlines()
    at = lines.index(title) + 2
    return np.array([line.split("\t")[1:13] for line in lines[at : at + 8]], float)


def grid_text(values, title="450"):
    letters = [*"ABCDEFGHIJKLMNOPQRSTUVWXYZ", "AA", "AB", "AC", "AD", "AE", "AF"]
    lines = [title, "\t".join(["", *(str(n + 1) for n in range(len(values[0])))])]
    lines += ["\t".join([letters[at], *map(str, row)]) for at, row in enumerate(values)]
    return "\n".join(lines) + "\n"


def elisa_results(readings, levels):
    """The 40 samples' concentrations from a 4PL. They are in pairs, down the columns."""

    def curve(x, bottom, top, middle, hill):
        return bottom + (top - bottom) * x**hill / (middle**hill + x**hill)

    x, y = np.repeat(levels, 2), readings[:, :2].ravel()
    found, _ = curve_fit(curve, x, y, (0, 3, 400, 1), xtol=1e-14, ftol=1e-14)
    bottom, top, middle, hill = found
    means = (readings[:, 2::2] + readings[:, 3::2]).T.ravel() / 2
    return middle * ((means - bottom) / (top - means)) ** (1 / hill) * np.repeat([2, 10], [24, 16])


def place_of(user, name):
    return user["plate"].box_of(well_named(name)).center().toPoint()


def drag_over(user, first, last):
    user.drag(user["plate"], place_of(user, first), place_of(user, last), steps=2)
