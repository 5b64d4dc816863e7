"""Controls and blanks among several compounds and plates."""

import numpy as np
from pytest import approx

from tests.support.fit_command import fit_json

IC50 = {"Dasatinib": 100, "Imatinib": 10}
PERCENT = "--model", "4pl", "--zero", "Kill", "--hundred", "DMSO"


def plate(gain=1, floor=100):
    """Rows of a compound, a dose and a reading, which runs from 100% down to 0%."""
    doses = np.logspace(-1, 3.5, 10)
    rows = [(name, x, 1 / (1 + x / half)) for name, half in IC50.items() for x in doses]
    rows += [(name, "", y + e) for name, y in (("DMSO", 1), ("Kill", 0)) for e in (-0.01, 0.01)]
    return [f"{name},{x},{floor + 900 * gain * y}" for name, x, y in rows]


def written(path, rows, header="Compound,Conc (nM),RLU"):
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
