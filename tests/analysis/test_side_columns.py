"""A column of units, a column “Use”, and samples whose x is written as 0."""

import numpy as np
import pytest
from pytest import approx

from curvefit_app.cli import main
from tests.support.calibration import codes, command, printed

X, Y = [1, 2, 4, 6, 8, 10], [0.101, 0.203, 0.398, 0.603, 0.799, 1.002]
SLOPE, INTERCEPT = np.polyfit(X, Y, 1)
AXES = "--x", "Conc", "--y", "Abs"


@pytest.fixture
def saved(tmp_path):
    def save(header, lines):
        path = tmp_path / "run.csv"
        path.write_text("\n".join([header, *lines]), encoding="utf-8")
        return path

    return save


def standards(form="Std{i},{x},{y}", notes=("",) * 6):
    return [form.format(i=i + 1, x=X[i], y=Y[i], note=note) for i, note in enumerate(notes)]


@pytest.mark.parametrize(
    ("header", "form", "column"),
    [
        ("Conc,Unit,Abs", "{x},{note},{y}", "Conc"),
        ("Conc,UNITS,Abs", "{x},{note},{y}", "Conc"),
        ("conc_unit,Abs,Conc", "{note},{y},{x}", "Conc"),
        ("Conc,Abs,Unit", "{x},{y},{note}", "Abs"),
        ("Conc,Unit,Abs,Unit", "{x},nM,{y},{note}", "Abs"),
    ],
)
def test_a_curve_in_two_units_is_refused(saved, capsys, header, form, column):
    path = saved(header, standards(form, ["nM"] * 3 + ["µM"] * 3))
    assert main(["fit", str(path), *AXES]) == 1
    message = capsys.readouterr().err
    assert f"“{column}” mixes units" in message and "nM" in message and "µM" in message


def test_spellings_of_one_unit_and_the_units_of_samples_and_zeros_do_not_count(saved):
    units = "µg/L", "ug/l", "μg/L ", "", "N/A", "ug / L"
    lines = [*standards("Std{i},{x},{note},{y}", units), "Sample 1,3,mg/kg,0.5", "Blank,0,ppm,0"]
    found = command(saved("Name,Conc,Unit,Abs", lines), *AXES)
    assert found["coefficients"][1]["value"] == approx(np.polyfit([0, *X], [0, *Y], 1)[0])


@pytest.mark.parametrize("names", [("A", "B"), ("Pump 1", "Pump 2"), ("1", "2")])
def test_a_unit_may_be_a_machine(saved, names):
    assert command(saved("Conc,Unit,Abs", standards("{x},{note},{y}", names * 3)), *AXES)["dof"]


def test_curves_in_different_units_are_fitted_with_a_caution(saved):
    lines = standards("A,{x},nM,{y}") + standards("B,{x},µM,{y}")
    text = printed(saved("Drug,Conc,Unit,Abs", lines), *AXES, "--group", "Drug")
    assert "Conc in different units" in text


@pytest.mark.parametrize(
    ("heading", "kept", "dropped"),
    [("Use", "Yes", "No"), ("Used", "True", "False"), ("Use Record", 1, 0), ("Omit", "", "TRUE")],
)
def test_a_row_that_the_file_leaves_out_is_named_until_it_is_excluded(
    saved, heading, kept, dropped
):
    notes = [kept, kept, dropped, kept, kept, kept]
    path = saved(f"Name,Conc,Abs,{heading}", standards("Std{i},{x},{y},{note}", notes))
    assert f"“{heading}” leaves out row 3," in printed(path, *AXES)
    assert "marked-unused" not in codes(command(path, *AXES, "--exclude", 3))


@pytest.mark.parametrize("sign", [1, -1])
def test_samples_whose_x_is_written_as_zero_are_read_and_not_fitted(saved, sign):
    lines = [f"Std{x},{x},{sign * y}" for x, y in zip(X, Y, strict=True)]
    lines += [f"Tap,0,{sign * 0.45}", f"Pond,0,{sign * 0.15}"]
    found = command(saved("Name,Conc,Abs", lines))
    assert found["n"] == 6 and "zero-is-unknown" in codes(found)
    expected = (np.array([0.45, 0.15]) - INTERCEPT) / SLOPE
    assert [unknown["x"] for unknown in found["unknowns"]] == approx(expected)


def test_a_blank_by_another_name_stays_one_and_so_does_a_row_treated_as_one(saved):
    assert command(saved("Name,Conc,Abs", [*standards(), "Water,0,0.003"]))["n"] == 7
    found = command(saved("Name,Conc,Abs", [*standards(), "Tap,0,0.45"]), "--treat", "Tap=blank")
    assert found["n"] == 7 and "zero-is-unknown" not in codes(found)


@pytest.mark.parametrize(("dilution", "is_queried"), [("0.1", True), ("10", False), ("", False)])
def test_a_dilution_written_as_a_fraction_is_queried(saved, dilution, is_queried):
    lines = [*standards("Std{i},{x},{y},"), f"Pond,,0.5,{dilution}"]
    text = printed(saved("Name,Conc,Abs,Dilution", lines))
    assert ("if that sample was diluted, type 10." in text) == is_queried
