"""A batch replaces and removes only what a batch wrote, and all of it or none."""

import pytest
from msgspec import structs

from curvefit_app.batch.output_folder import RECORD
from curvefit_app.batch.run import run_batch
from curvefit_app.errors import CurvefitError
from curvefit_app.project.loading.shape import Shape
from tests.support.batch import method, rows_in, rows_of, standards
from tests.support.locks import files_under, lock

ASSAY = method("coefficients-csv", "json")


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / "data" / name for name in ("a.csv", "b.csv")]
    for seed, path in enumerate(paths):
        standards(path, seed)
    return paths


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.mark.parametrize("name", ["summary.xlsx", "summary.csv", "b-results.json"])
def test_a_users_own_file_is_not_replaced(files, out, name):
    (out / name).write_text("mine")
    with pytest.raises(CurvefitError, match=name):
        run_batch(ASSAY, files, out)
    assert files_under(out) == {out / name: b"mine"}


def test_a_summary_that_was_edited_is_the_users(files, out):
    run_batch(ASSAY, files, out)
    with (out / "summary.csv").open("a") as file:
        file.write("Checked by AB\n")
    before = files_under(out)
    with pytest.raises(CurvefitError, match="edited"):
        run_batch(ASSAY, files, out)
    assert files_under(out) == before


def test_a_file_that_now_fails_loses_its_exports_and_nothing_else_goes(files, out):
    run_batch(ASSAY, files, out)
    (out / "b-figure.png").write_text("mine")
    files[1].write_text("nothing here")
    assert run_batch(ASSAY, files[1:], out).failed == 1
    assert {path.name for path in out.iterdir()} == {
        *("summary.csv", "summary.xlsx", RECORD),
        *("a-coefficients.csv", "a-results.json", "b-figure.png"),
    }


def test_one_locked_file_leaves_the_earlier_batch_whole(files, out, monkeypatch):
    run_batch(ASSAY, files, out)
    before = files_under(out)
    for path in files:
        standards(path, 9, ",0.5\n")
    lock(monkeypatch, "b-results.json")
    with pytest.raises(CurvefitError, match="has it open"):
        run_batch(ASSAY, files, out)
    assert files_under(out) == before


def test_a_method_with_no_units_does_not_pool_two(tmp_path, out):
    files = [tmp_path / f"{name}.csv" for name in "abc"]
    for path, unit in zip(files, ("mg/L", "µg/L", "mg/l"), strict=True):
        path.write_text(f"conc,abs\n{unit},AU\n1,0.1\n2,0.21\n3,0.3\n4,0.41\n,0.25\n", "utf-8")
    rows = rows_of(run_batch(structs.replace(ASSAY, shape=Shape()), files, out))
    assert [row["Status"] for row in rows] == ["ok", "failed", "ok"]
    assert "mg/L" in rows[1]["Reason"] and "µg/L" in rows[1]["Reason"]
    assert [row["File"] for row in rows_in(out / "summary-unknowns.csv")] == ["a.csv", "c.csv"]
    assert not list(out.glob("b-*"))
