import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm

from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.readings.table_unknowns import unknowns_for
from curvefit_app.batch.output_folder import RECORD
from curvefit_app.batch.run import files_in, open_with_method, run_batch
from curvefit_app.cli import main
from curvefit_app.export.formats import FORMATS
from curvefit_app.fitting.spec import FitSpec, Model
from curvefit_app.progress import watching
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading.method import method_of
from curvefit_app.project.settings import ACCEPTANCE_PRESETS
from tests.support.batch import CONC, analysis, method, method_file, rows_in, rows_of, standards

ONLY_SUMMARY = {"summary.csv", "summary.xlsx", RECORD}


def wls(y):
    return sm.WLS(y, sm.add_constant(CONC), weights=CONC**-2).fit()


def test_each_row_is_its_files_own_fit_and_bad_files_stop_nothing(tmp_path, capsys):
    data, out = tmp_path / "data", tmp_path / "new" / "out"
    ys = [standards(data / f"run{i}.csv", i) for i in range(12)]
    (data / "run3 empty.csv").touch()
    (data / "run5 other.csv").write_text("time,signal\n1,2\n2,3\n3,5\n")
    words = [method_file(tmp_path), data, tmp_path / "gone.csv", "--out", out]
    assert main(["batch", *map(str, words)]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1

    rows = rows_in(out / "summary.csv")
    reasons = {row["File"]: row["Reason"] for row in rows if row["Status"] == "failed"}
    assert list(reasons) == ["data/run3 empty.csv", "data/run5 other.csv", "gone.csv"]
    assert all(reasons.values())
    assert all(name in reasons["data/run5 other.csv"] for name in ("conc", "abs", "signal"))
    good = [row for row in rows if row["Status"] == "ok"]
    for i, (row, y) in enumerate(zip(good, ys, strict=True)):
        found = [float(row[k]) for k in ("b0", "b1", "b0 std. error", "b1 std. error", "R²")]
        right = wls(y)
        assert found == pytest.approx([*right.params, *right.bse, right.rsquared], rel=1e-10)
        main(["fit", str(data / f"run{i}.csv"), "--weights", "1/x^2", "--json"])
        alone = json.loads(capsys.readouterr().out)["fits"][0]
        assert found[:4] == [c[key] for key in ("value", "se") for c in alone["coefficients"]]
        assert row["Equation"] == alone["equation"]
    header, *cells = openpyxl.load_workbook(out / "summary.xlsx")["Summary"].values
    assert list(header) == list(rows[0])
    slopes = [row[header.index("b1")] for row in cells]
    assert slopes == [float(f"{float(row['b1']):.16g}") if row["b1"] else None for row in rows]


def test_outputs_and_groups_have_a_row_each_when_run_from_a_thread(tmp_path):
    lines = [f"{g},{x},{k * x},{1 - k * x}" for g, k in (("A", 2), ("=B1", 3)) for x in range(1, 5)]
    files = [tmp_path / "=1+1.csv", tmp_path / "b.csv"]
    files[0].write_text("\n".join(["Plate, CONC ,abs,ref", *lines, "C,1,1,1", ""]))
    files[1].write_text("\n".join(["plate,conc,abs,ref", *lines[:4], ""]))
    fractions = []

    def work():
        with watching(fractions.append):
            return run_batch(method(y=("abs", "ref"), group="plate"), files, tmp_path)

    with ThreadPoolExecutor() as pool:
        summary = pool.submit(work).result()
    rows = rows_of(summary)
    assert [(row["Group"], row["Output"]) for row in rows] == [
        (group, y) for group in ("=B1", "A", "C", "A") for y in ("abs", "ref")
    ]
    assert [row["b1"] for row in rows] == pytest.approx([3, -3, 2, -2, None, None, 2, -2])
    assert list(summary.files) == [files[0]] * 6 + [files[1]] * 2
    assert list(summary.sheet.flagged) == [False] * 4 + [True] * 2 + [False] * 2
    assert summary.failed == 2
    assert summary.sheet.columns[0][-1] == "b.csv"
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)

    first = rows_in(tmp_path / "summary.csv")[0]
    assert (first["File"], first["Group"]) == ("'=1+1.csv", "'=B1")
    page = openpyxl.load_workbook(tmp_path / "summary.xlsx")["Summary"]
    assert [(page[at].value, page[at].data_type) for at in ("A2", "C2")] == [
        ("=1+1.csv", "s"),
        ("=B1", "s"),
    ]


def test_columns_cover_every_files_model(tmp_path):
    x, noise = np.arange(1.0, 9).repeat(2), np.tile([0.01, -0.01], 8)
    files = [tmp_path / "line.csv", tmp_path / "parabola.csv"]
    for power, path in enumerate(files, 1):
        np.savetxt(path, np.c_[x, x**power + noise], delimiter=",", header="conc,abs", comments="")
    auto = analysis().with_weighting(kind="none").with_options(degree="auto")
    summary = run_batch(method_of(auto, ExportChoices(())), files, tmp_path)
    start = summary.sheet.header.index("b1 std. error")
    after_b1 = "b1 95% low", "b1 95% high", "b2", "b2 std. error", "b2 95% low", "b2 95% high", "n"
    assert summary.sheet.header[start + 1 : start + 8] == after_b1
    assert [row["b2"] for row in rows_of(summary)] == pytest.approx([None, 1], abs=1e-3)


def test_a_parameter_called_n_is_not_the_count(tmp_path):
    (tmp_path / "a.csv").write_text("conc,abs\n1,3\n2,12\n3,27\n4,48\n")
    typed = analysis().with_model(kind="formula", options={"formula": "a*x^n"})
    summary = run_batch(method_of(typed, ExportChoices(())), [tmp_path / "a.csv"], tmp_path)
    [row] = rows_of(summary)
    assert (row["a"], row["n (fitted)"], row["n"]) == pytest.approx((3, 2, 4))


def test_unknowns_are_read_off_their_own_files_curve(tmp_path):
    files = [tmp_path / f"{name}.csv" for name in "abc"]
    ys = [standards(path, i, ",0.5\n,5\n" * (i != 1)) for i, path in enumerate(files)]
    asked = method(at=((7.0,),), standards=ACCEPTANCE_PRESETS["chromatography"])
    summary = run_batch(asked, files, tmp_path / "out")
    assert [row["Standards"] for row in rows_of(summary)] == ["pass"] * 3
    lines = [wls(y).params for y in ys]
    unknowns = rows_in(tmp_path / "out" / "summary-unknowns.csv")
    assert [(row["File"], row["Status"]) for row in unknowns] == [
        (name, status) for name in ("a.csv", "c.csv") for status in ("ok", "above range")
    ]
    assert [float(row["conc"]) for row in unknowns] == pytest.approx(
        [(reading - a) / b for a, b in lines[::2] for reading in (0.5, 5)]
    )
    predictions = rows_in(tmp_path / "out" / "summary-predictions.csv")
    assert [float(row["Curve value"]) for row in predictions] == pytest.approx(
        [a + 7 * b for a, b in lines]
    )
    outcome = analyse(open_with_method(asked, files[0]))
    assert [u.readings for u in unknowns_for(outcome, outcome.results[0])] == [(0.5,), (5.0,)]

    run_batch(method(), files[1:2], tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == ONLY_SUMMARY


def test_every_export_is_written_and_none_is_later_taken_for_data(tmp_path):
    data = tmp_path / "a.csv"
    standards(data, more=",0.5\n")
    everything = method(
        *FORMATS, at=((7.0,),), standards=ACCEPTANCE_PRESETS["chromatography"], limits="din"
    )
    assert run_batch(everything, [data], tmp_path).failed == 0
    written = {key for key, each in FORMATS.items() if (tmp_path / f"a{each.ending}").exists()}
    outcome = analyse(open_with_method(everything, data))
    assert written == {key for key, each in FORMATS.items() if each.applies(outcome)}
    tables = "coefficients statistics fitted curve left-out predictions unknowns standards limits"
    assert written >= {f"{name}-csv" for name in tables.split()}
    assert written >= {key for key in FORMATS if not key.endswith("-csv")}
    assert not written & {"by-curve-csv", "qcs-csv"}  # it has one curve, and no QCs
    assert all(path.stat().st_size for path in tmp_path.glob("a-*"))
    assert files_in([tmp_path]) == files_in(sorted(tmp_path.iterdir())) == [data]


def test_exports_overwrite_neither_each_other_nor_the_data(tmp_path):
    out = tmp_path / "out"
    names = "mon/run.csv", "tue/run.csv", "tue/RUN.txt", "out/std.csv", "out/std-curve.csv"
    files = [tmp_path / name for name in (*names, "summary.txt", "x" * 251 + ".csv")]
    ys = [standards(path, seed) for seed, path in enumerate(files)]
    before = [path.read_bytes() for path in files]
    summary = run_batch(method("coefficients-csv", "curve-csv"), files, out)
    assert [row["Status"] for row in rows_of(summary)] == ["ok"] * 7
    assert [path.read_bytes() for path in files] == before
    written = filter(lambda path: path.is_file(), out.glob("*-coefficients.csv"))
    slopes = sorted(float(rows_in(path)[1]["Value"]) for path in written)
    assert slopes == pytest.approx(sorted(wls(y).params[1] for y in ys))


def test_a_file_with_one_export_that_cannot_be_made_gets_none(tmp_path):
    y, out = standards(tmp_path / "a.csv"), tmp_path / "out"
    too_large = ExportChoices(("json", "figure-png"), width_mm=500, height_mm=500, dpi=1200)
    [row] = rows_of(run_batch(method_of(analysis(), too_large), [tmp_path / "a.csv"], out))
    assert (row["Status"], row["b1"]) == ("not exported", pytest.approx(wls(y).params[1]))
    assert {path.name for path in out.iterdir()} == ONLY_SUMMARY


@pytest.mark.parametrize("case", ["input", "link", "file", "folder", "empty", "method"])
def test_a_batch_that_cannot_finish_is_refused_at_once(tmp_path, capsys, case):
    assay, data, out = method_file(tmp_path, "json"), tmp_path / "a.csv", tmp_path / "out"
    standards(data)
    out.mkdir()
    match case:
        case "input":
            data = shutil.copy(data, out / "summary.csv")
        case "link":
            (out / "summary.csv").hardlink_to(data)
        case "file":
            out = data
        case "folder":
            (out / "summary.xlsx").mkdir()
        case "empty":
            data = out
        case "method":
            assay = data
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    assert main(["batch", str(assay), str(data), "--out", str(out)]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_the_command_expands_patterns_and_loads_no_qt(tmp_path):
    for name in ("a.csv", "b.csv", "c.txt"):
        standards(tmp_path / name)
    assert main(["fit", str(tmp_path / "a.csv"), "--save-method", str(tmp_path / "m")]) == 0
    command = [sys.executable, "-X", "importtime", "-m", "curvefit_app", "batch", "m", "*.csv"]
    # Any process that loaded Qt, a worker too, would load this in its place, and end.
    (tmp_path / "trap").mkdir()
    (tmp_path / "trap" / "PySide6.py").write_text("raise SystemExit('Qt was loaded')")
    folders = os.pathsep.join(filter(None, [str(tmp_path / "trap"), os.getenv("PYTHONPATH")]))
    done = subprocess.run(
        [*command, "--out", "out"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": folders},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    assert [row["File"] for row in rows_in(tmp_path / "out" / "summary.csv")] == ["a.csv", "b.csv"]
    assert b"Qt was loaded" not in done.stderr
    if sys.platform == "linux":  # where the workers are forked, and need not import anything again
        assert done.stderr.count(b"curvefit_app.batch.rows") == 1
    # A command that exported nothing saves a method that asks for nothing.
    assert {path.name for path in (tmp_path / "out").iterdir()} == ONLY_SUMMARY


def test_the_summary_has_intervals_and_words_for_what_is_not_determined(tmp_path):
    dose, noise = np.geomspace(1, 1e4, 12), np.tile([1.0, -1, -1, 1], 3)
    curves = {"active": 100 / (1 + dose / 80), "flat": 100 + 0 * dose}
    for name, y in curves.items():
        pd.DataFrame({"conc": dose, "abs": y + noise}).to_csv(tmp_path / f"{name}.csv", index=False)
    files = [tmp_path / f"{name}.csv" for name in curves]
    active, flat = rows_of(run_batch(method(fit=FitSpec(Model("4pl"))), files, tmp_path / "out"))
    assert active["EC50 95% low"] < 80 < active["EC50 95% high"]
    assert (flat["EC50"], flat["EC50 95% high"]) == ("no response", "open")

    (line,) = rows_of(run_batch(method(), files[:1], tmp_path / "line"))
    peer = sm.WLS(curves["active"] + noise, sm.add_constant(dose), dose**-2).fit()
    assert [line["b1 95% low"], line["b1 95% high"]] == pytest.approx(peer.conf_int()[1])
