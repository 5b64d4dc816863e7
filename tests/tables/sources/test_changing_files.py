"""Files that vanish or change as they are read, and computers set to other languages."""

import hashlib
import locale
import sys

import pytest

from curvefit_app.errors import CurvefitError
from curvefit_app.progress import watching
from curvefit_app.tables.read import read_file

ROWS = 60_000
DATA = "".join(f"{i:06},{i / 4:09.3f}\n" for i in range(ROWS)).encode()
WIDTH = len(DATA) // ROWS


def read_while(path, change):
    """Read `DATA`, with `change` made to its file once the read is under way."""
    path.write_bytes(DATA)
    changes = [change]
    with watching(lambda done: done and changes and changes.pop()()):
        reading = read_file(path)
    assert not changes
    return reading


def test_a_file_that_has_gone_gets_a_message(tmp_path):
    with pytest.raises(CurvefitError, match=r"gone\.csv"):
        read_file(tmp_path / "gone.csv")


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted")
def test_a_file_deleted_in_mid_read_is_read_whole(tmp_path):
    path = tmp_path / "log.csv"
    assert read_while(path, path.unlink).table.row_count == ROWS


@pytest.mark.parametrize("rows", [50_000, ROWS + 1000])
def test_a_file_that_shrinks_or_grows_is_read_as_it_was(rows, tmp_path):
    path = tmp_path / "log.csv"
    later = (DATA * 2)[: rows * WIDTH - 4]
    reading = read_while(path, lambda: path.write_bytes(later))
    assert reading.table.columns[1].values.tolist() == [i / 4 for i in range(ROWS)]
    assert reading.sha256 == hashlib.sha256(DATA).hexdigest()


def test_a_long_file_that_is_still_being_written_ends_in_a_marked_cell(read):
    y = read(DATA[:-4]).table.columns[1]
    assert y.values[:-1].tolist() == [i / 4 for i in range(ROWS - 1)]
    assert y.text_at(ROWS - 1).endswith("…")


@pytest.mark.parametrize(
    ("own", "encoding", "name"),
    [
        ("cp932", "cp932", "濃度"),
        ("cp932", "utf-8", "濃度"),
        ("cp932", "cp1252", "Menge (µg)"),
        ("cp1252", "cp1252", "Größe"),
        ("cp1251", "cp1251", "Концентрация"),
        ("cp65001", "utf-16", "Größe"),
    ],
)
def test_the_computers_own_code_page(own, encoding, name, read, cells, monkeypatch):
    monkeypatch.setattr(locale, "getencoding", lambda: own)
    text = f"{name},y\n1,2.000\n2,4.500\n"
    assert cells(read(text.encode(encoding))) == {name: [1, 2], "y": [2, 4.5]}
