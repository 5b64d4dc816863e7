import numpy as np
import pytest
import xlsxwriter

from curvefit_app.project.editing.edits import rename_column, set_cells
from curvefit_app.project.loading.next_file import carried_over, loses_work
from curvefit_app.project.loading.opening import open_file
from curvefit_app.project.plate.mapping import map_of, with_map
from curvefit_app.project.project import Project
from curvefit_app.tables.plates.maps import read_map
from curvefit_app.tables.plates.plate_map import grids_text
from curvefit_app.tables.plates.wells import Well
from curvefit_app.tables.reading import ReadOptions
from tests.support.fit_command import fit, fit_json, refusal
from tests.support.plates import GRID, LAYOUT, RUNS, elisa_results, grid_in, grid_text

LEVELS = [1000, 500, 250, 125, 62.5, 31.25, 15.6, 0]


def opened(path):
    return open_file(path, ReadOptions())[0].analysis


def mapped():
    return with_map(opened(GRID), read_map(LAYOUT.read_text()))


def results(*words):
    (found,) = fit_json(*words)
    by_name = {unknown["name"]: unknown["x"] for unknown in found["unknowns"]}
    return [by_name[f"P{number:02}"] for number in range(1, 41)]


def test_a_map_serves_the_command_its_project_and_its_method(tmp_path):
    project, method = tmp_path / "a.curvefit", tmp_path / "a.curvefit-method"
    expected = pytest.approx(elisa_results(grid_in(GRID, "450"), LEVELS), rel=1e-5)
    saving = "--save", project, "--save-method", method
    assert results(GRID, "--layout", LAYOUT, "--model", "4pl", *saving) == expected
    assert results(project) == expected
    later = (grid_in(GRID, "450") ** 1.1).round(3)
    (tmp_path / "next.txt").write_text(grid_text(later))
    found = results(tmp_path / "next.txt", "--method", method)
    assert found == pytest.approx(elisa_results(later, LEVELS), rel=1e-5)


@pytest.mark.parametrize("kind", ["workbook", "german", "with readings"])
def test_a_map_as_people_save_it(tmp_path, kind):
    path, text = tmp_path / "map.csv", LAYOUT.read_text()
    if kind == "workbook":
        with xlsxwriter.Workbook(path := tmp_path / "map.xlsx", {"strings_to_numbers": True}) as b:
            sheet = b.add_worksheet()
            for at, line in enumerate(text.splitlines()):
                sheet.write_row(at, 0, line.split(","))
    elif kind == "german":
        path.write_text(text.replace(",", ";").replace(".", ","))
    else:
        path.write_text(text + "\n" + grid_text(np.ones((8, 12))).replace("\t", ","))
    expected = elisa_results(grid_in(GRID, "450"), LEVELS)
    assert results(GRID, "--layout", path, "--model", "4pl") == pytest.approx(expected, rel=1e-5)


def test_wells_and_rows_are_excluded_together():
    (found,) = fit_json(GRID, "--layout", LAYOUT, "--exclude", "1,b02,G1-H2")
    x, y = np.repeat(LEVELS, 2), grid_in(GRID, "450")[:, :2].ravel()
    kept = [1, 2, *range(4, 12)]
    values = [coefficient["value"] for coefficient in found["coefficients"]]
    assert values == pytest.approx(np.polyfit(x[kept], y[kept], 1)[::-1])
    assert "no well P24" in refusal(GRID, "--layout", LAYOUT, "--exclude", "P24")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (grid_text(np.ones((16, 24)), "Conc"), "for 384 wells, but this plate has 96"),
        (grid_text(np.ones((4, 6)), "Conc"), "for 24 wells, but this plate has 96"),
        ("Well,Conc\nA1,1\nP24,2\n", "for 384 wells"),
        ("Well,Conc\nA1,1\nA01,2\n", "A1 more than once"),
    ],
    ids=["larger", "smaller", "a larger list", "twice"],
)
def test_a_wrong_map_gets_one_sentence(tmp_path, text, message):
    (tmp_path / "map.txt").write_text(text)
    assert message in refusal(GRID, "--layout", tmp_path / "map.txt")


def test_a_standard_with_no_value_is_named(tmp_path):
    (tmp_path / "map.csv").write_text(LAYOUT.read_text().replace("C,250,250", "C,,"))
    status, out, _ = fit(GRID, "--layout", tmp_path / "map.csv")
    assert status == 0
    assert "A standard with no Conc" in out


def test_what_is_typed_in_the_table_goes_to_the_next_plate():
    analysis = mapped()
    place = analysis.table.names.index("Conc (pg/mL)")
    analysis = rename_column(set_cells(analysis, [0], place, [["900"]]), place, "IL-6")
    carried = carried_over(analysis, opened(GRID))
    assert map_of(carried).values_of(Well(0, 0)) == {
        "Sample": "STD1",
        "IL-6": "900",
        "Dilution": "",
    }
    assert carried.settings.columns.x == ("IL-6",)
    assert not loses_work(Project.of(mapped()), Project.of(carried_over(mapped(), opened(GRID))))


def test_a_saved_map_reads_back():
    plate_map = map_of(mapped()).unplaced()
    assert read_map(grids_text(plate_map)) == plate_map


def test_a_map_describes_the_curves_of_a_kinetic_read():
    before = opened(RUNS / "kinetics.txt")
    after = with_map(before, read_map((RUNS / "kinetics_layout.csv").read_text(encoding="utf-8")))
    assert (after.table, after.settings) == (before.table, before.settings)
    assert map_of(after).values_of(Well(1, 2)) == {"Conc (µM)": "100"}
