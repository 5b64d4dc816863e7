"""Controls and blanks among several compounds and plates."""

import re

import numpy as np
from pytest import approx

from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.pins import pinned
from curvefit_app.analysis.row_view import fitted_at
from curvefit_app.presentation.plot.scene import Scene
from curvefit_app.project.storage.project_file import load_project
from tests.support.fit_command import fit_json

HEADER = "Compound,Conc (nM),RLU"
IC50 = {"Dasatinib": 100, "Imatinib": 10}
PERCENT = "--model", "4pl", "--zero", "Kill", "--hundred", "DMSO"


def plate(gain=1, floor=100):
    """Rows of a compound, a dose and a reading, which runs from 100% down to 0%."""
    doses = np.logspace(-1, 3.5, 10)
    rows = [(name, x, 1 / (1 + x / half)) for name, half in IC50.items() for x in doses]
    rows += [(name, "", y + e) for name, y in (("DMSO", 1), ("Kill", 0)) for e in (-0.01, 0.01)]
    return [f"{name},{x},{floor + 900 * gain * y}" for name, x, y in rows]


def written(path, rows, header=HEADER):
    path.write_text("\n".join([header, *rows]))
    return path


def values(fits):
    return {each["group"]: [c["value"] for c in each["coefficients"]] for each in fits}


EXPECTED = {name: approx([0, 100, half, -1], abs=1e-5) for name, half in IC50.items()}


def test_controls_with_no_dose_do_not_stop_the_compounds_being_grouped(tmp_path):
    assert values(fit_json(written(tmp_path / "a.csv", plate()), *PERCENT)) == EXPECTED


def test_series_of_standards_beside_unknowns_stay_one_curve(tmp_path):
    rows = [f"Std {series},{x},{2 * x + 1}" for series in "AB" for x in (1, 2, 4, 8)]
    rows += [f"{name},,7" for name in ("River", "Lake") for _ in range(2)]
    assert len(fit_json(written(tmp_path / "a.csv", rows))) == 1


def test_each_plate_is_a_percentage_of_its_own_controls(tmp_path):
    plates = {"a": plate(), "b": plate(gain=2, floor=250)}
    files = [written(tmp_path / f"{name}.csv", rows) for name, rows in plates.items()]
    assert values(fit_json(*files, "--group", "Compound", *PERCENT)) == EXPECTED
    rows = [f"{row},{name}" for name in plates for row in plates[name]]
    both = written(tmp_path / "both.csv", rows, HEADER + ",Plate")
    assert values(fit_json(both, "--group", "Compound", *PERCENT)) == EXPECTED
    written(both, [r for r in rows if not re.fullmatch("Das.*a|Ima.*b", r)], HEADER + ",Plate")
    assert values(fit_json(both, "--group", "Compound", *PERCENT)) == EXPECTED


def test_each_plate_loses_its_own_blank(tmp_path):
    floors = {1: 0.1, 2: 0.7}
    rows = [f"{x},{2 * x + floors[p]},{p}" for p in floors for x in (0, 0, p, 2 * p, 4 * p)]
    path = written(tmp_path / "a.csv", [*rows, ",6.7,2"], "Conc,Abs,Plate")
    words = "--x", "Conc", "--y", "Abs", "--subtract-blank", "--save", tmp_path / "a.curvefit"
    (line,) = fit_json(path, *words)
    assert values([line]) == {None: approx([0, 2], abs=1e-9)}
    assert [each["x"] for each in line["unknowns"]] == approx([3])
    outcome = analyse(load_project(tmp_path / "a.curvefit").analysis)
    fitted, residuals = fitted_at(outcome, "Abs", np.array([2, 7]))
    assert [*fitted, *residuals] == approx([2.1, 4.7, 0, 0], abs=1e-9)


def test_pins_keep_their_colours_and_leave_an_axis_of_percentages(tmp_path):
    path, project = written(tmp_path / "a.csv", plate()), tmp_path / "a.curvefit"
    fit_json(path, "--model", "4pl", "--save", project)
    raw = pinned(analyse(load_project(project).analysis))
    first, second = Scene(analyse(raw)).pins
    (left,) = Scene(analyse(raw.with_view(hidden=(first.key,)))).pins
    assert left.pen == second.pen
    percentages = Scene(analyse(raw.with_settings(zero="Kill", hundred="DMSO")))
    assert not percentages.pins and percentages.scales[1].high < 120


def test_shared_percentages_under_contradicted_weights_have_intervals(tmp_path):
    doses, noise = np.logspace(-1, 3.5, 20), np.random.default_rng(0).normal(0, 8, (2, 20))
    lines = [HEADER, "DMSO,,1005", "DMSO,,995", "Kill,,103", "Kill,,97"]
    for (name, half), errors in zip(IC50.items(), noise, strict=True):
        y = 100 + 900 / (1 + doses / half) + errors
        lines += [f"{name},{a},{b}" for a, b in zip(doses, y, strict=True)]
    (path := tmp_path / "a.csv").write_text("\n".join(lines))
    for found, half in zip(
        fit_json(path, *PERCENT, "--weights=1/y^2", "--share=hill"), IC50.values(), strict=True
    ):
        (ec50,) = (each for each in found["coefficients"] if each["name"] == "EC50")
        assert ec50["value"] == approx(half, rel=0.15) and 0 < ec50["se"] < half / 5
