from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from curvefit_app import limits
from curvefit_app.analysis.chain.updating import all_up_to_date, showing, with_results_as_data
from curvefit_app.analysis.curve_table import curve_table
from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.pins import pinned
from curvefit_app.analysis.readings.pinned_curves import pins_of
from curvefit_app.errors import CurvefitError
from curvefit_app.project.editing import edits
from curvefit_app.project.editing.computed import add_computed
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading.method import method_of
from curvefit_app.project.loading.opening import open_file
from curvefit_app.project.plate.mapping import with_map
from curvefit_app.project.project import Project
from curvefit_app.project.several_files.opening import open_together, with_files
from curvefit_app.tables.plates.maps import read_map
from curvefit_app.tables.reading import ReadOptions

X = np.arange(1.0, 7)
SLOPES = {20: 1.0, 30: 2.0, 40: 5.0, 50: 7.0}  # by temperature


@pytest.fixture
def chain(tmp_path):
    for heat, slope in SLOPES.items():
        rows = (f"{x},{slope * x + 1},{heat}" for x in X)
        (tmp_path / f"at{heat}.csv").write_text("\n".join(["x,y,Bath", *rows]))
    first = open_together(sorted(tmp_path.iterdir()), partial(open_file, options=ReadOptions()))
    return with_results_as_data(Project.of(first.with_settings(x=("x",), y=("y",))))


def after(project, change):
    """The second analysis, once the first has been changed."""
    return showing(project.with_analysis(change(project.analyses[0]), 0), 1)


def cells(project, name):
    table = project.analysis.table
    return list(table.columns[table.names.index(name)].values)


def test_the_files_own_column_stands_beside_the_results_and_is_x(chain):
    line = analyse(chain.analysis).fitted[0][1].solution.coefficients
    assert line[::-1] == pytest.approx(np.polyfit(list(SLOPES), list(SLOPES.values()), 1))
    assert showing(chain, 1) == chain


def test_exclusions_and_typed_cells_stay_with_their_curves_even_through_an_absence(chain):
    second = edits.exclude(chain.analysis, np.array([2]))
    second = edits.set_cells(second, [1, 2], len(second.table.columns), [["8"], ["9"]])
    second = add_computed(edits.rename_column(second, -1, "pH"), "both", "pH * slope")
    chain = chain.with_analysis(second)
    gone = np.r_[0:6, 12:18]  # the first file's rows and the third's
    fewer = after(chain, lambda first: edits.remove_rows(first, gone))
    assert cells(fewer, "both") == pytest.approx([16, np.nan, np.nan], nan_ok=True)
    again = after(fewer, lambda _: chain.analyses[0])
    assert list(again.analysis.excluded.rows) == [2]
    assert cells(again, "both") == pytest.approx([np.nan, 16, 45, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda first: first.with_options(degree=0), "no longer gives"),
        (lambda first: first.with_settings(x_range=(90, 99)), "has no results"),
    ],
)
def test_no_earlier_number_outlives_the_fit_that_gave_it(chain, change, words):
    broken = after(chain, change)
    assert np.isnan(cells(broken, "slope")).all()
    with pytest.raises(CurvefitError, match=words):
        analyse(broken.analysis)
    mended = after(broken, lambda _: chain.analyses[0])
    assert cells(mended, "slope") == pytest.approx(list(SLOPES.values()))
    assert analyse(mended.analysis).fitted


def test_removing_one_analysis_keeps_the_others_linked_and_their_number_is_limited(chain):
    while len(chain.analyses) < limits.ANALYSES:
        chain = with_results_as_data(replace(chain, current=0))
    with pytest.raises(CurvefitError, match="limit"):
        with_results_as_data(replace(chain, current=0))
    assert chain.without(1).analysis == chain.analysis


def test_a_column_added_to_the_results_is_the_same_work_once_saved(chain):
    added = chain.with_analysis(edits.add_weight_column(chain.analysis))
    assert all_up_to_date(added) == added


def test_a_parent_is_fitted_once_however_many_analyses_follow_it(chain):
    for _ in range(3):
        chain = with_results_as_data(replace(chain, current=0))
    fitted = []
    all_up_to_date(chain, lambda analysis: fitted.append(analysis) or analyse(analysis))
    assert fitted == [chain.analyses[0]]


def opened(path):
    return open_file(path, ReadOptions())[0].analysis


def kinetics(path, gain=1):
    """Two enzymes with Km 30 and 120, a line of readings for each amount of substrate."""
    rows = [
        f"{enzyme}-{s},{enzyme},{s},{t},{gain * t * s / (km + s)}"
        for enzyme, km in (("Mut", 120), ("WT", 30))
        for s in (10, 20, 40, 80, 160)
        for t in range(4)
    ]
    path.write_text("\n".join(["Well,Enzyme,S (µM),Time (min),A340", *rows]), "utf-8")
    return opened(path).with_settings(x=("Time (min)",), y=("A340",), group="Well")


def test_results_are_grouped_as_a_file_would_be(tmp_path):
    second = with_results_as_data(Project.of(kinetics(tmp_path / "a.csv"))).analysis
    fitted = analyse(second.with_model(kind="michaelis-menten")).fitted
    found = {result.curve.group: fit.solution.coefficients[1] for result, fit in fitted}
    assert found == pytest.approx({"Mut": 120, "WT": 30})


def test_an_exclusion_among_the_results_outlasts_adding_a_file(tmp_path):
    project = with_results_as_data(Project.of(kinetics(tmp_path / "b.csv")))
    project = project.with_analysis(edits.exclude(project.analysis, np.array([6])))
    project = after(project, lambda first: with_files(first, [kinetics(tmp_path / "a.csv", 2)]))
    (row,) = project.analysis.excluded.rows
    assert project.analysis.table.row_count == 20
    assert project.analysis.link.curves[row].group == "b: WT-20"


def test_the_reference_and_the_pins_outlast_adding_a_file(tmp_path):
    for name in "ab":
        rows = [
            f"{c},{x},{x / (k + x)}" for c, k in (("Ref", 2), ("New", 8)) for x in (1, 3, 9, 27)
        ]
        (tmp_path / f"{name}.csv").write_text("\n".join(["Compound,Dose,Signal", *rows]))
    first = opened(tmp_path / "b.csv").with_model(kind="michaelis-menten").with_fit(reference="Ref")
    both = with_files(pinned(analyse(first)), [opened(tmp_path / "a.csv")])
    outcome = analyse(both)
    rows = {row.label: row for row in curve_table(outcome).rows}
    assert rows["b: New"].values["potency"].value == pytest.approx(2 / 8)
    assert [len(pins_of(outcome, rows[name].result)) for name in ("a: Ref", "b: Ref")] == [0, 1]
    assert method_of(both, ExportChoices()).settings.fit.reference == "Ref"


def test_saving_leaves_the_table_on_show_alone_once_a_lost_column_is_out_of_use(chain):
    broken = after(chain, lambda first: first.with_options(degree=0))
    mended = broken.with_analysis(broken.analysis.with_settings(y=("R²",)))
    assert all_up_to_date(mended).analysis is mended.analysis
    assert "slope" in showing(after(mended, lambda _: chain.analyses[0]), 1).analysis.table.names


def test_a_map_on_results_adds_no_rows_for_wells_that_were_not_read(tmp_path):
    lines = (f"A{n},{t},{n * t + 0.1 * (-1) ** t}\n" for n in (1, 2, 3) for t in range(6))
    (path := tmp_path / "read.csv").write_text("Well,Time,Abs\n" + "".join(lines))
    first = open_file(path, ReadOptions())[0].analysis
    chain = with_results_as_data(Project.of(first))
    mapped = with_map(chain.analysis, read_map("Well,Conc\nA1,1\nA2,2\nA3,3\nA4,4\n"))
    assert cells(all_up_to_date(chain.with_analysis(mapped)), "Conc") == pytest.approx([1, 2, 3])
