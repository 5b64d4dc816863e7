"""Slips that must not end in a wrong curve."""

import json

import pytest

from curvefit_app.cli import main

LINE = "x,y\n" + "".join(f"{x},{2 * x + 1}\n" for x in range(1, 7))


def fitted(tmp_path, capsys, text, *options):
    (tmp_path / "a.csv").write_text(text)
    assert main(["fit", str(tmp_path / "a.csv"), "--json", *options]) == 0
    return json.loads(capsys.readouterr().out)["fits"][0]


def test_a_row_of_sums_with_no_label_is_not_a_point(tmp_path, capsys):
    fit = fitted(tmp_path, capsys, LINE + "21,48\n")
    assert fit["n"] == 6
    assert [c["value"] for c in fit["coefficients"]] == pytest.approx([1, 2])


def test_the_top_of_a_doubling_series_is_a_point(tmp_path, capsys):
    text = "x,y\n" + "".join(f"{2**k},{3 * 2**k}\n" for k in range(12))
    assert fitted(tmp_path, capsys, text)["n"] == 12


def test_a_models_name_is_not_a_formula(tmp_path, capsys):
    (tmp_path / "a.csv").write_text(LINE)
    assert main(["fit", str(tmp_path / "a.csv"), "--formula", "gaussian"]) == 1
    assert "model" in capsys.readouterr().err


def test_read_prints_a_projects_table(tmp_path, capsys):
    fitted(tmp_path, capsys, LINE, "--save", str(tmp_path / "a.curvefit"))
    assert main(["read", str(tmp_path / "a.curvefit")]) == 0
    assert capsys.readouterr().out == LINE


def test_a_long_list_of_rows_left_out_is_whole_json(tmp_path, capsys):
    text = "x,y\n" + "".join(f"{x},{x % 7}\n" for x in range(1, 12_001))
    fit = fitted(tmp_path, capsys, text, "--range", ":10")
    assert [entry["row"] for entry in fit["skipped_rows"]] == list(range(11, 12_001))


def test_one_cell_among_replicates_is_excluded_alone(tmp_path, capsys):
    text = "x,A,B\n1,3,3\n2,5,5\n3,7,70\n4,9,9\n"
    options = "--y", "A", "--y", "B", "--replicates", "--exclude"
    fit = fitted(tmp_path, capsys, text, *options, "3:B")
    assert fit["n"] == 7
    assert [c["value"] for c in fit["coefficients"]] == pytest.approx([1, 2])
    assert main(["fit", str(tmp_path / "a.csv"), *options, "3:x"]) == 1
    assert "not a y column" in capsys.readouterr().err
