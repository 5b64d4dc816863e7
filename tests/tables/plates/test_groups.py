import numpy as np
import pytest

from curvefit_app.tables.read import read_text
from tests.support.fit_command import fit_json
from tests.support.plates import grid_text

GROUPS = """
Group: Standards
Sample\tConcentration\tBackCalcConc\tWells\tValue
01\t10\t9.9\tA1\t0.1
\t\t10.2\tA2\t0.1
02\t20\t19.7\tB1\t0.2

Group: Patients
Sample\tWells\tValue\tConc\tDilution
01\tA3\t0.3\t31.0\t5
\tA4\t0.3\t30.2\t

Group: Controls
Sample\tWells\tValue\tConc
01\tB3\t0.3\t31.0
"""


def test_groups_describe_their_plate():
    table = read_text(grid_text(np.arange(96).reshape(8, 12) / 100) + GROUPS).table
    assert table.names == ("Well", "Sample", "Role", "Conc", "Dilution", "450")
    assert [[column.written(row) for column in table.columns[:5]] for row in (1, 3, 4, 14)] == [
        ["A2", "Standards 01", "Standard", "10", ""],
        ["A4", "Patients 01", "Unknown", "", "5"],
        ["A5", "", "", "", ""],
        ["B3", "Controls 01", "Control", "", ""],
    ]


@pytest.mark.parametrize("plate", [1, 2])
def test_softmax_plates_come_near_the_files_results(reference, plate):
    """SoftMax fitted one log-log line to the means of both plates, and we fit each alone."""
    path = reference / "plate-readers" / "softmax_elisa.txt"
    lines = path.read_text(encoding="utf-16").partition("Group: Unknowns")[2].splitlines()
    own = [line.split("\t") for line in lines if f"\tPlate0{plate}" in line]
    (found,) = fit_json(path, "--table", plate, "--model", "power", "--weights", "1/y^2")
    each = [x for u in found["unknowns"] if u["name"].isdecimal() for x in u["each"]]
    assert each == pytest.approx([float(cells[4]) for cells in own], rel=0.01)


def test_every_step_of_a_gen5_dilution_series_gives_the_samples_concentration(reference):
    """The file lists 769.537, 778.272 and 766.005 for the undiluted wells, and halves after."""
    (found,) = fit_json(reference / "plate-readers" / "gen5_bca.txt")
    series = [u["x"] for u in found["unknowns"] if u["name"].startswith("SPL1:")]
    assert series == pytest.approx([771.27] * 4, rel=2e-3)
