"""The command and the batch say how a file was read, and what in it they did not use."""

import csv
import json
import subprocess
import sys
from pathlib import Path

MISREAD = Path(__file__).parents[1] / "data" / "misread"


def curvefit(*words):
    command = [sys.executable, "-m", "curvefit_app", *map(str, words)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def test_fit_and_batch_name_the_tables_and_sheets_not_used(tmp_path):
    method = tmp_path / "line.curvefit-method"
    found = json.loads(curvefit("fit", MISREAD / "runs.csv", "--json", "--save-method", method))
    assert "table 1 of 3" in found["source"]["reading"]
    notices = {notice["code"]: notice["text"] for notice in found["fits"][0]["notices"]}
    assert "Run B" in notices["other-tables"] and "Run C" in notices["other-tables"]
    curvefit("batch", method, MISREAD / "sheets.xlsx", "--out", tmp_path)
    with (tmp_path / "summary.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert "Old standards" in row["Read as"] and "Today" in row["Notices"]


def test_a_weak_guess_is_a_notice_until_a_column_is_named(tmp_path):
    path, saved = tmp_path / "grid.csv", tmp_path / "grid.curvefit"
    path.write_text("p,q,r\n3.1,2.2,7.5\n1.4,6.3,2.1\n5.9,1.8,4.4\n2.6,5.3,9.7\n4.2,3.8,1.2\n")

    def codes(*words):
        return [
            n["code"] for n in json.loads(curvefit("fit", *words, "--json"))["fits"][0]["notices"]
        ]

    assert "guessed-columns" in codes(path, "--save", saved)
    assert "guessed-columns" in codes(saved)
    assert "guessed-columns" not in codes(path, "--x", "p")


def test_a_control_with_no_template_is_no_qpcr_standard(tmp_path):
    path = tmp_path / "qpcr.csv"
    path.write_text("Sample,Quantity,Ct\nNTC,0,38\nS1,10,33\nS2,100,30\nS3,1000,27\nS4,10000,24\n")
    (fit,) = json.loads(curvefit("fit", path, "--json"))["fits"]
    assert [round(each["value"], 9) for each in fit["coefficients"]] == [36, -3]
