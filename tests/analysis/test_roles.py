"""A role comes from the user, else from a type column, else from a name, else from x."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.roles.treatments import treat_rows
from curvefit_app.cli import main
from curvefit_app.project.editing import edits
from curvefit_app.project.loading.opening import open_file
from curvefit_app.project.roles import Role, role_in_name
from curvefit_app.tables.reading import ReadOptions
from tests.support.calibration import MISJUDGED, codes, command

STANDARDS = [f"STD{x},Standard,{x},{2 * x}" for x in range(1, 7)]
AXES = "--x", "conc", "--y", "abs"


@pytest.fixture
def run(tmp_path):
    def written(*rows, header="Sample,Type,conc,abs", standards=STANDARDS):
        (tmp_path / "run.csv").write_text("\n".join([header, *standards, *rows]))
        return tmp_path / "run.csv"

    return written


def opened(path):
    return open_file(path, ReadOptions())[0].analysis.with_settings(x=("conc",), y=("abs",))


def roles(analysis):
    return [Role(role).label for role in analyse(analysis).samples.roles]


@pytest.mark.parametrize(
    ("role", "names"),
    {
        Role.STANDARD: "STD1|Std 0.5 ng/mL|standard_A|Cal-03|CAL level 2|Calibrator 4",
        Role.BLANK: "BLK|Blank 2|reagent blank|Zero",
        Role.QC: "LQC|QC-H|QC mid|qc_low_2|LLOQ QC|MQC1|Quality Control",
        Role.UNKNOWN: "SPL3|SPL1:2|Unkn-01|Sample 12|UNKNOWN",
        Role.CONTROL: "NTC|Pos Ctrl|Negative control|CTL1",
        Role.IGNORED: "Double Blank|Solvent",
        None: "River A|Calf serum|Field blank|Standard deviation|S1|Blankenship|P01",
    }.items(),
)
def test_names(role, names):
    assert {name: role_in_name(name) for name in names.split("|")} == dict.fromkeys(
        names.split("|"), role
    )


def test_a_type_beats_a_name_and_the_user_beats_both(run):
    path = run("STD9,Unknown,9,5", "Odd,quality control,3,9", "Zero,Blank,,0.1")
    assert roles(opened(path))[6:] == ["unknown", "QC", "blank"]
    found = command(path, *AXES)
    assert found["n"] == 6
    assert [(u["name"], u["x"]) for u in found["unknowns"]] == [("STD9", approx(2.5))]
    assert command(path, *AXES, "--treat", "odd=Standard")["n"] == 7
    assert command(path, *AXES, "--role", "none")["n"] == 8


def test_a_column_of_types_can_be_named(run):
    rows = [f"{'S' if x < 7 else 'Q'},{x},{2 * x}" for x in range(1, 9)]
    path = run(header="Use,conc,abs", standards=rows)
    assert [command(path, *AXES, *more)["n"] for more in ((), ("--role", "use"))] == [8, 6]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Sample,conc,abs", [f"Sample {i}" for i in range(8)]),
        ("Sample,conc,abs", ["Control", *"ABCDEFG"]),
        ("Sample,conc,abs", ["Standard"] * 4 + ["Sample 1"] * 4),
        ("Type,conc,abs", ["A", "B"] * 4),
        ("Type,conc,abs", ["Standard", "Premium"] * 4),
        ("Type,conc,abs", ["Blank", *["Sample"] * 7]),
        ("Sample,Time (s),abs", ["Blank"] * 4 + ["QC"] * 4),
    ],
)
def test_names_that_are_no_roles_leave_every_row_in_the_fit(run, header, names):
    path = run(header=header, standards=[f"{n},{x},{2 * x + x % 2}" for x, n in enumerate(names)])
    assert command(path, "--x", "2", "--y", "3")["n"] == 8


def test_a_column_of_concentrations_may_hold_the_samples_dilutions(run):
    rows = [*(f"STD{x},{x},{2 * x}" for x in range(1, 7)), "SPL1,10,5", "SPL2,0.5,5"]
    found = command(run(header="Well ID,Conc/Dil,abs", standards=rows), "--x", "2", "--y", "3")
    assert [u["x"] for u in found["unknowns"]] == approx([25, 2.5])
    assert "fractional-dilution" in codes(found)


def test_a_chosen_column_with_no_role_words_loses_nothing(run):
    path = run(header="By,conc,abs", standards=[f"Jo,{x},{2 * x}" for x in range(1, 7)])
    found = command(path, *AXES, "--role", "By")
    assert found["n"] == 6 and "unknown-role" in codes(found)


def test_a_plain_file_has_no_roles(run):
    path = run(header="x,y", standards=["1,2", "2,4", "3,7", ",5"])
    assert not analyse(open_file(path, ReadOptions())[0].analysis).samples.has_roles
    assert command(path)["unknowns"] == []


def test_an_unknown_word_and_a_missing_value_are_named_and_spoil_nothing(run):
    found = command(run("V1,Validation,3,60", "STD7,Standard,,14", "P1,Unknown,,5"), *AXES)
    texts = {notice["code"]: notice["text"] for notice in found["notices"]}
    assert "“Validation” in row 7" in texts["unknown-role"]
    assert "row 8" in texts["standard-without-value"]
    assert [(u["name"], u["x"]) for u in found["unknowns"]] == [("P1", approx(2.5))]


@pytest.mark.parametrize(("words", "named"), [("STD1=boss", "“boss”"), ("STD77=qc", "“STD77”")])
def test_a_wrong_treatment_is_refused(run, capsys, words, named):
    try:
        status = main(["fit", str(run()), "--treat", words])
    except SystemExit as exit:
        status = exit.code
    assert status and named in capsys.readouterr().err


def test_a_curve_passes_once_its_outer_points_are_anchors(tmp_path):
    path, method = MISJUDGED / "anchor_points.csv", tmp_path / "anchors.curvefit-method"
    options = "--model", "4pl", "--weights", "1/y^2", "--standards", "ligand-binding"
    assert command(path, *options)["run_passed"] is False
    anchors = [word for x in ("0.3", "1", "10000", "30000") for word in ("--treat", f"{x}=anchor")]
    found = command(
        path, *options, *anchors, "--save-method", method, "--save", tmp_path / "a.curvefit"
    )
    assert (found["run_passed"], found["n"], found["standards"]["range"]) == (True, 11, [3, 3000])
    for again in (command(path, "--method", method), command(tmp_path / "a.curvefit")):
        assert again["standards"] == found["standards"]


def test_a_choice_is_kept_by_name_if_it_can_be_and_else_follows_its_row(run):
    analysis = opened(run("STD6,Standard,6,12.2"))
    by_name = treat_rows(analysis, np.array([5, 6]), "anchor")
    assert [t.name for t in by_name.settings.columns.treated] == ["STD6"]
    alone = edits.remove_rows(treat_rows(analysis, np.array([6]), "qc"), np.array([0]))
    assert roles(alone)[-2:] == ["standard", "QC"]
    assert roles(treat_rows(by_name, np.array([5]), None))[-2:] == ["standard", "anchor"]


def test_version_1_keeps_a_standard_that_is_named_qc(tmp_path):
    saved = Path(__file__).parents[1] / "data" / "saved" / "version1"
    data = shutil.copy(saved / "calibration.csv", tmp_path)
    assert len(command(data)["qc"]["rows"]) == 2
    for words in (
        [saved / "calibration.curvefit"],
        [data, "--method", saved / "calibration.curvefit-method"],
    ):
        found = command(*words)
        assert found["qc"] is None and "qcs-fail" not in codes(found)
        assert 20 in [row["nominal"] for row in found["standards"]["rows"]]
