"""Real files, against the answers that came with them."""

import json
import re
from datetime import UTC, datetime

import numpy as np
import pytest

from curvefit_app.tables.guess import guess_axes
from curvefit_app.tables.read import read_file


@pytest.fixture
def files(reference):
    folder = reference / "instrument-files"
    listed = json.loads((folder / "expected.json").read_text("utf-8"))
    return {folder / name: facts for name, facts in listed.items()}


def in_seconds(value):
    if not isinstance(value, str):
        return value
    if value.startswith("PT"):
        return np.dot([int(part) for part in re.findall(r"\d+", value)], [3600, 60, 1])
    return datetime.fromisoformat(value).replace(tzinfo=UTC).timestamp()


def test_every_sound_file_gives_its_listed_columns(files):
    sound = {path: facts for path, facts in files.items() if facts["y_sum"] is not None}
    assert len(sound) >= 25
    for path, facts in sound.items():
        reading = read_file(path)
        table = reading.table
        assert not reading.doubts, path.name
        assert table.row_count == facts["rows"], path.name
        assert reading.used.first_line == facts["first_data_line"] + 1, path.name
        x, y = (
            next((c for c in table.columns if c.name == facts[f"{axis}_name"]), None)
            or (None if facts[f"{axis}_name"] else table.columns[facts[f"{axis}_index"] or 0])
            for axis in "xy"
        )
        assert x and y, (path.name, table.names)
        both = ~np.isnan(y.values)
        if facts["x_kind"] != "generated":
            both &= ~np.isnan(x.values)
            ends = [in_seconds(facts["x_first"]), in_seconds(facts["x_last"])]
            assert x.kind == facts["x_kind"], path.name
            assert x.values[both][[0, -1]].tolist() == ends, path.name
        assert both.sum() == facts["xy_rows"], path.name
        assert y.values[both].sum() == pytest.approx(facts["y_sum"], rel=1e-9), path.name


def test_the_guesses_that_were_used_give_the_same_table(files):
    for path in files:
        first = read_file(path)
        again = read_file(path, first.used)
        assert [c.label for c in again.table.columns] == [c.label for c in first.table.columns]
        assert len(again.doubts) == len(first.doubts), path.name
        for ours, theirs in zip(first.table.columns, again.table.columns, strict=True):
            np.testing.assert_array_equal(ours.values, theirs.values, path.name)


def test_the_ruined_file_is_in_doubt_on_its_default_axes(files):
    (path,) = (path for path, facts in files.items() if facts["y_sum"] is None)
    reading = read_file(path)
    in_doubt = {name for doubt in reading.doubts if not doubt.choices for name in doubt.columns}
    assert in_doubt >= {guess_axes(reading.table)[1]}
    assert {name for doubt in reading.doubts for name in doubt.columns} == set(
        reading.table.names[1:]
    )
    assert "50.026.184 on line 2" in reading.doubts[0].message
