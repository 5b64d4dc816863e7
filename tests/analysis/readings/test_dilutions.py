"""A row's dilution is the same for unknowns and QCs, however the file writes its numbers."""

import pytest
from pytest import approx

from curvefit_app.analysis.outcome import analyse
from curvefit_app.presentation.sheets.unknowns_editor import editor_of, with_cell
from curvefit_app.project.loading.opening import open_file
from curvefit_app.tables.reading import ReadOptions
from tests.support.calibration import command

# The line is y = x/10, so a reading of 0.25 is 2.5 before its dilution.
STANDARDS = "".join(f"Standard;S{x};{x},000;0,{x}00;1,000\n" for x in range(1, 7))


def run_with(folder, dilution):
    path = folder / "run.csv"
    rows = f"QC;Q;6,250;0,250;{dilution}\nUnknown;U;;0,250;{dilution}\n"
    path.write_text(f"Type;Sample;Conc;Abs;Dilution\n{STANDARDS}{rows}")
    return path


@pytest.mark.parametrize("dilution", ["2,500", "2,5", "2,500x", "1:2,5"])
def test_a_decimal_comma_is_no_thousands_mark(tmp_path, dilution):
    fit = command(run_with(tmp_path, dilution))
    assert fit["unknowns"][0]["x"] == approx(6.25)
    assert fit["qc"]["rows"][0]["found"] == approx(6.25)


def test_a_typed_dilution_has_the_decimal_mark_of_the_file(tmp_path):
    analysis = open_file(run_with(tmp_path, "1"), ReadOptions())[0].analysis
    unknown = editor_of(analyse(analysis)).unknowns[0]
    assert with_cell(analysis, unknown, "dilution", "2,500").amendments[0].dilution == 2.5


def test_a_map_gives_the_dilution_of_a_qc_in_place_of_the_file(tmp_path):
    data, layout = tmp_path / "plate.csv", tmp_path / "map.csv"
    readings = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.25]
    data.write_text(
        "Well,OD,Dilution\n" + "".join(f"A{i},{y},1\n" for i, y in enumerate(readings, 1))
    )
    standards = "".join(f"A{x},Standard,{x},1\n" for x in range(1, 7))
    layout.write_text(f"Well,Role,Conc,Dilution\n{standards}A7,QC,25,10\n")
    assert command(data, "--layout", layout, "--y", "OD")["qc"]["rows"][0]["found"] == approx(25)
