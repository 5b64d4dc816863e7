"""A 384-well plate refitted with all its samples, against curve_fit and a loop of brentq."""

import numpy as np
from scipy.optimize import brentq, curve_fit

from curvefit_app.analysis.outcome import analyse
from curvefit_app.presentation.plate import plate_drawing
from curvefit_app.presentation.sheets import calibration_sheets
from curvefit_app.project.loading.opening import analysis_of
from curvefit_app.project.plate import drawing
from curvefit_app.project.plate.mapping import with_map
from curvefit_app.project.plate.places import well_places
from curvefit_app.tables.plates.plate_map import PlateMap
from curvefit_app.tables.read import read_text
from curvefit_app.tables.reading import ReadOptions
from tests.benchmarks.timing import Row, seconds
from tests.support.plates import grid_text


def curve(x, bottom=0.05, top=3.0, middle=300.0, hill=1.1):
    return bottom + (top - bottom) * x**hill / (middle**hill + x**hill)


def run():
    random = np.random.default_rng(0)
    standards = drawing.standards(16, [2000], 1.4, zero_last=True)
    conc = random.uniform(20, 1500, (16, 12))
    conc[:, 0] = [each.conc for each in standards]
    readings = (curve(conc.repeat(2, axis=1)) * random.normal(1, 0.02, (16, 24))).round(3)
    plate = analysis_of(read_text(grid_text(readings)), "plate", ReadOptions())
    places = well_places(plate.table)
    samples = [drawing.WellContents("Unknown", f"P{number}", dilution=2) for number in range(176)]
    pairs = drawing.replicate_sets(places.wells, drawing.Replicates(2), "down")
    held = {w: own for pair, own in zip(pairs, standards + samples, strict=True) for w in pair}
    plate = with_map(plate, drawing.drawn(PlateMap(), held)).with_model(kind="4pl")

    def refit():
        calibration_sheets.unknowns(outcome := analyse(plate))
        plate_drawing(plate, places, "status", outcome)

    def peer():
        found, _ = curve_fit(curve, conc[:, 0].repeat(2), readings[:, :2].ravel(), (0, 3, 300, 1))
        return [brentq(lambda x, y=y: curve(x, *found) - y, 0, 1e9) for y in readings[:, 2:].flat]

    case = "384 wells: a 4PL, 176 samples with intervals, and the plate's colours"
    yield Row(case, seconds(refit, 15), "scipy, no intervals", seconds(peer), "100 ms")
