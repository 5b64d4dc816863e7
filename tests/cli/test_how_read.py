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
