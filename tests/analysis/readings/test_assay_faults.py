"""Runs in which something went wrong at the bench must not pass, or be ok, without a word."""

import numpy as np
import pytest
from pytest import approx

from curvefit_app.analysis.outcome import analyse
from curvefit_app.errors import CurvefitError
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading.method import apply_method, method_of
from curvefit_app.project.loading.opening import open_file
from curvefit_app.project.roles import role_in_name
from curvefit_app.tables.reading import ReadOptions
from tests.support.fit_command import fit, fit_json
from tests.support.plates import grid_text

LEVELS = 1, 2, 5, 10, 20, 50, 100, 200


def written(folder, text, name="run.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def run(folder, *more, curve=lambda x: 10 * x, heading="Sample,Conc,Signal", tail=""):
    """Standards with a little scatter, and `more` lines."""
    lines = [
        f"STD{i},{x},{curve(x) * (1 + 0.002 * (-1) ** i):.5f}{tail}"
        for i, x in enumerate(LEVELS, 1)
    ]
    return written(folder, "\n".join([heading, *lines, *more]) + "\n")


def falling(x):
    return 0.1 + 2 / (1 + x / 15)


def notices(found):
    return {notice["code"]: notice["text"] for notice in found["notices"]}


def statuses(found):
    return {unknown["name"]: unknown["status"] for unknown in found["unknowns"]}


@pytest.fixture
def plate(tmp_path):
    """Makes a grid with some wells empty. Columns 1 and 2 are standards, and 3 QCs and samples."""
    wells = [f"{r}{c},STD{x},{x}" for r, x in zip("ABCDEFGH", LEVELS, strict=True) for c in (1, 2)]
    wells += ["A3,QC1,30", "B3,QC1,30", *(f"{r}3,SPL{r}," for r in "CDEFGH")]
    layout = written(tmp_path, "\n".join(["Well,Sample,Conc", *wells]), "map.csv")

    def make(*empty, name="plate.txt"):
        grid = [[f"{x * 10.01:.2f}", f"{x * 9.99:.2f}", "300.5", *[""] * 9] for x in LEVELS]
        for well in empty:
            grid[ord(well[0]) - ord("A")][int(well[1]) - 1] = ""
        return written(tmp_path, grid_text(grid), name), "--layout", layout

    return make


def test_empty_wells_of_standards_and_qcs_count_as_failed(plate):
    assert fit_json(*plate())[0]["run_passed"]
    assert fit(*plate("A1", "B1", "C1", "D1", "H2"))[1].startswith("The run fails: 11 of 16")
    assert fit(*plate("A3", "B3"))[1].startswith("The run fails: 0 of 2 QCs")


def test_each_file_has_its_own_empty_wells(plate):
    files = plate(name="a.txt")[0], *plate("A3", "B3", name="b.txt")
    assert [found["run_passed"] for found in fit_json(*files)] == [True, False]


def test_unread_samples_get_one_notice_and_no_rows(plate):
    (found,) = fit_json(*plate("G3", "H3"))
    assert found["run_passed"] and len(found["unknowns"]) == 4
    assert "SPLG and SPLH" in notices(found)["samples-unread"]


def test_a_curve_that_was_not_read_at_all_is_no_failure(tmp_path):
    rows = list(zip("ABCDEFGH", LEVELS, strict=True))
    wells = [f"{r}{c},Drug {c},{x}" for r, x in rows for c in (1, 2, 3)]
    layout = written(tmp_path, "\n".join(["Well,Compound,Conc", *wells]), "map.csv")
    grid = written(tmp_path, grid_text([[x + 0.5, 3 * x + 0.5, *[""] * 10] for x in LEVELS]))
    assert len(fit_json(grid, "--layout", layout)) == 2


def test_standards_and_qcs_are_listed_by_well(plate):
    lines = [line.split()[:2] for line in fit(*plate())[1].splitlines()]
    assert ["QC1", "B3"] in lines and ["H2", "23"] in lines


@pytest.mark.parametrize("kind", ["B0", "Standard", ""])
def test_the_zero_standard_is_not_pooled_with_marked_blanks(tmp_path, kind):
    rows = f"B0,0,2.11,{kind}", f"B0,0,2.09,{kind}", "Blank,,0.04,Blank", "Blank,,0.06,Blank"
    heading = "Sample,Conc,Signal,Type"
    path = run(tmp_path, *rows, "P1,,1.1,Unknown", curve=falling, heading=heading, tail=",Standard")
    (found,) = fit_json(path, "--model", "4pl", "--subtract-blank")
    top = next(each["value"] for each in found["coefficients"] if each["name"] == "top")
    assert top == approx(2.1 - 0.05, abs=0.01) and "blank-high" not in notices(found)
    sd = np.std([0.04, 0.06], ddof=1)
    assert f"σ = {sd:.4g}" in fit(path, "--model", "4pl", "--limits", "ich-blanks")[1]


def test_a_mark_about_the_signal_follows_the_direction_of_the_curve(tmp_path):
    rows = "P1,,OVER", "P2,,<0.05", "P3,,BLQ", "P4,,>ULOQ", "P5,,<LOD"
    above, below = "above range", "below range"
    found = statuses(fit_json(run(tmp_path, *rows))[0])
    assert list(found.values()) == [above, below, below, above, below]
    found = statuses(fit_json(run(tmp_path, *rows, curve=falling), "--model", "4pl")[0])
    assert list(found.values()) == [below, above, below, above, below]


def test_the_last_samples_stay_when_their_readings_are_words(tmp_path):
    rows = "P1,,50", "P1,,Saturated", "P2,,No Peak", "Liver,,Masked", "Operator,Smith,"
    found = statuses(fit_json(run(tmp_path, *rows))[0])
    assert found == {"P1": "above range", "P2": "no reading", "Liver": "no reading"}


@pytest.mark.parametrize("name", ["Blank", "NTC"])
@pytest.mark.parametrize(("reading", "is_flagged"), [(2, False), (15, True)])
def test_a_blank_that_reads_like_a_standard_is_named(tmp_path, name, reading, is_flagged):
    (found,) = fit_json(run(tmp_path, f"{name},,{reading}", "P1,,50"))
    assert (name in notices(found).get("blank-high", "")) == is_flagged


def test_a_sample_with_undetected_replicates_is_named(tmp_path):
    (found,) = fit_json(run(tmp_path, "P1,,50", "P1,,ND", "P1,,ND", "P2,,60"))
    assert "in P1 (1 of 3):" in notices(found)["replicates-missing"]


def test_a_failed_injection_is_named(tmp_path):
    rows = "P1,,50,90", "P2,,0.5,1", "Blank,,0.001,1"
    path = run(tmp_path, *rows, heading="Sample,Conc,Signal,IS", tail=",100")
    (found,) = fit_json(path, "--x", "Conc", "--y", "Signal", "--divide-by", "IS")
    assert notices(found)["internal-standard"].endswith(" in P2.")


@pytest.mark.parametrize(("top", "is_outside"), [(2000, False), (1200, True)])
def test_the_verdict_counts_qcs_beyond_the_range_that_is_left(tmp_path, top, is_outside):
    rows = "LQC,1,10", "MQC,100,1000", "HQC,150,1500"
    path = run(tmp_path, *rows, curve=lambda x: top if x == 200 else 10 * x)
    (found,) = fit_json(path, "--weights", "1/x^2")
    assert [row["passed"] for row in found["qc"]["rows"]] == [True, True, True]
    verdict = fit(path, "--weights", "1/x^2")[1].splitlines()[0]
    assert ("1 outside the standards' range" in verdict) == is_outside


def test_a_diluted_qc_is_judged_and_drawn_at_its_diluted_level(tmp_path):
    path = run(tmp_path, "QC1,500,501,10", heading="Sample,Conc,Signal,Dilution", tail=",1")
    assert fit_json(path)[0]["run_passed"]
    (curve,) = analyse(open_file(path, ReadOptions())[0].analysis).curves
    assert curve.left_out.x[0].tolist() == [50]


def test_names_that_only_resemble_roles(tmp_path):
    assert role_in_name("Zero h") is None and role_in_name("Zero 2") is not None
    assert list(statuses(fit_json(run(tmp_path, "U,,50"))[0])) == ["U"]


def test_a_method_refuses_another_unit_in_a_column_of_units(tmp_path):
    def opened(unit):
        path = run(tmp_path, heading="Sample,Conc,Signal,Note,Units", tail=f",,{unit}")
        return open_file(path, ReadOptions())[0].analysis

    method = method_of(opened("ug/mL"), ExportChoices())
    apply_method(method, opened("µg/ml"))
    with pytest.raises(CurvefitError, match=r"ug/mL.*ng/mL"):
        apply_method(method, opened("ng/mL"))


def two_plates(folder, heading="Plate", second="P2", blank="BLK,,3"):
    """The signal is 1 + 10x on the first plate, with the standards, and 3 + 10x on the other."""
    lines = [f"{heading},Sample,Conc,Signal", "P1,BLK,,1", "P1,BLK,,1"]
    lines += [f"P1,STD{i},{x},{1 + 10 * x + 0.001 * (-1) ** i}" for i, x in enumerate(LEVELS, 1)]
    lines += [f"P2,{blank}", f"{second},SPL1,,33"]
    return written(folder, "\n".join(lines) + "\n"), "--x", "Conc", "--subtract-blank"


def test_a_plate_that_borrows_a_blank_is_named(tmp_path):
    assert "baseline-borrowed" not in notices(*fit_json(*two_plates(tmp_path)))
    (excluded,) = fit_json(*two_plates(tmp_path), "--exclude", "11")
    (absent,) = fit_json(*two_plates(tmp_path, blank="SPL2,,53"))
    assert all("plate P2," in notices(each)["baseline-borrowed"] for each in (excluded, absent))


@pytest.mark.parametrize(("second", "blank"), [("P2", 3), ("tube 7", 1)])
def test_barcodes_are_plates_only_if_each_has_its_blank(tmp_path, second, blank):
    (found,) = fit_json(*two_plates(tmp_path, "Barcode", second))
    assert found["unknowns"][0]["x"] == approx((33 - blank) / 10, rel=1e-3)


def test_compounds_on_one_plate_are_not_pooled(tmp_path):
    lines = ["Plate,Compound,Conc,Signal"]
    for plate, compound, half in ("P1", "A", 5), ("P1", "B", 15), ("P2", "C", 45), ("P2", "D", 9):
        lines += [f"{plate},{compound},{x},{100 / (1 + x / half):.3f}" for x in LEVELS]
    analysis = open_file(written(tmp_path, "\n".join(lines)), ReadOptions())[0].analysis
    assert analysis.settings.columns.group == "Compound"


def test_a_method_checks_the_unit_of_each_analyte(tmp_path):
    def opened(*units):
        lines = ["Analyte,Sample,Conc,Signal,Note,Units"]
        for analyte, unit in zip("AB", units, strict=True):
            lines += [f"{analyte},STD{x},{x},{10 * x + 0.1},,{unit}" for x in LEVELS]
            lines.append(f"{analyte},SPL1,,55,,ng/mL")
        return open_file(written(tmp_path, "\n".join(lines)), ReadOptions())[0].analysis

    kinds = ("ng/mL", "ng/mL"), ("ng/mL", "ug/mL"), ("ug/mL", "ng/mL"), ("ug/mL", "ug/mL")
    for made_on in kinds:
        method = method_of(opened(*made_on), ExportChoices())
        apply_method(method, opened(*made_on))
        for other in set(kinds) - {made_on}:
            with pytest.raises(CurvefitError, match="Units"):
                apply_method(method, opened(*other))


def test_two_units_in_one_curve_get_a_notice(tmp_path):
    heading = "Sample,Conc,Signal,Note,Units"
    for row, is_mixed in ("QC1,30,300,,ug/mL", True), ("SPL1,,300,,ug/mL", False):
        (found,) = fit_json(run(tmp_path, row, heading=heading, tail=",,ng/mL"))
        assert ("units-mixed" in notices(found)) == is_mixed


@pytest.mark.parametrize("curve", [falling, lambda x: 3 - falling(x)])
def test_marks_of_the_quantification_limits_speak_of_x(tmp_path, curve):
    rows = [f"{mark}1,,{cell}" for mark in ("BQL", "ALQ", "AQL") for cell in (1.5, mark)]
    (found,) = fit_json(run(tmp_path, *rows, curve=curve), "--model", "4pl")
    assert statuses(found) == {"BQL1": "below range", "ALQ1": "above range", "AQL1": "above range"}


@pytest.mark.parametrize(("area", "is_high"), [(0.5, False), (25, True)])
def test_a_blank_with_no_internal_standard_is_judged_by_its_area(tmp_path, area, is_high):
    path = run(tmp_path, f"Blank,,{area},3", heading="Sample,Conc,Signal,IS", tail=",1000")
    options = "--x", "Conc", "--y", "Signal", "--divide-by", "IS", "--standards", "chromatography"
    assert ("blank-high" in notices(*fit_json(path, *options))) == is_high


def test_a_sign_off_is_no_sample(tmp_path):
    rows = "P1,,50", "P2,,Saturated", "S9,,N/F", "Reviewed by,,Ann", "Comment,,none"
    assert set(statuses(*fit_json(run(tmp_path, *rows)))) == {"P1", "P2", "S9"}


def test_a_curve_of_anchors_alone_says_that_it_has_no_standards(tmp_path):
    lines = [f"Anchor,{x},{10 * x + (-1) ** i}" for i, x in enumerate(LEVELS)]
    path = written(tmp_path, "\n".join(["Type,Conc,Signal", *lines, "QC,5,50", "Unknown,,70"]))
    (found,) = fit_json(path, "--standards", "chromatography")
    assert "No row is a standard" in notices(found)["no-standards"]
    assert fit(path, "--report", tmp_path / "a.pdf", "--export", tmp_path / "a.xlsx")[0] == 0
