"""Paths as Windows users give them."""

import errno
import sys
from pathlib import Path

import pytest

from curvefit_app.cli import main
from curvefit_app.paths import expanded, typed_path, without_length_limit
from tests.support.batch import method_file, rows_in
from tests.support.fit_command import fit_json, refusal


def line_in(folder, name="a.csv", slope=2):
    folder.mkdir(parents=True, exist_ok=True)
    rows = "".join(f"{x},{1 + slope * x}\n" for x in range(1, 6))
    (folder / name).write_text(f"conc,abs\n{rows}")
    return folder / name


def slopes(*words):
    return [fit["coefficients"][1]["value"] for fit in fit_json(*words)]


@pytest.mark.parametrize("folder", ["Run [2]", "Zoë 李"])
def test_a_pattern_takes_the_data_and_not_excels_lock_file(tmp_path, folder):
    line_in(folder := tmp_path / folder, "a.csv", 2)
    line_in(folder, "b.csv", 3)
    (folder / "~$a.csv").write_bytes(b"\x05owner")
    assert slopes(folder / "*.csv") == pytest.approx([2, 3])
    assert slopes(*sorted(folder.iterdir())) == pytest.approx([2, 3])  # as a Linux shell gives them
    words = "batch", method_file(tmp_path), folder / "*.csv", "--out", tmp_path / "out"
    assert main(list(map(str, words))) == 0
    assert [row["File"] for row in rows_in(tmp_path / "out/summary.csv")] == ["a.csv", "b.csv"]


def test_brackets_are_part_of_a_name_if_one_has_them_and_otherwise_a_choice(tmp_path):
    folder = tmp_path / "Run [2]"
    one, two, bracketed = (line_in(folder, name) for name in ("1.csv", "2.csv", "[1] b.csv"))
    assert expanded(folder / "[12].csv") == [one, two]
    assert expanded(folder / "[1]*.csv") == [bracketed]
    assert expanded(tmp_path / "*" / "2.csv") == [two]
    assert expanded(folder / "*.txt") == [folder / "*.txt"]  # so that the message names it


def test_a_path_in_quotes(tmp_path):
    assert slopes(f'"{line_in(tmp_path / "my runs")}"') == pytest.approx([2])
    assert typed_path(' "my runs" ') == Path("my runs")


def test_a_path_of_over_260_characters(tmp_path):
    # With a file's name this is 262 characters. Wine 8 cannot resolve a much longer path.
    folder = tmp_path / ("long" * 60)[: 250 - len(str(tmp_path))]
    data = line_in(typed_path(str(folder)), "series.csv")
    assert slopes(folder / data.name, "--save", folder / "a.curvefit") == pytest.approx([2])
    assert slopes(folder / "a.curvefit") == pytest.approx([2])


@pytest.mark.parametrize(
    ("given", "extended"),
    [
        ("C:/runs/old/../a.csv", r"\\?\C:\runs\a.csv"),
        (r"\\server\lab\a.csv", r"\\?\UNC\server\lab\a.csv"),
        (r"\\?\C:\runs\a.csv", r"\\?\C:\runs\a.csv"),
    ],
)
def test_windows_spelling_of_a_long_path(given, extended):
    assert without_length_limit(given) == extended


def test_a_locked_data_file_is_called_locked(tmp_path, monkeypatch, request):
    data = line_in(tmp_path)
    if sys.platform == "win32":
        import _winapi as windows

        alone = windows.CreateFile(str(data), windows.GENERIC_READ, 0, 0, 3, 0, 0)
        request.addfinalizer(lambda: windows.CloseHandle(alone))
    else:

        def refuse(*_, **__):
            raise PermissionError(errno.EACCES, "Permission denied")

        monkeypatch.setattr(Path, "open", refuse)
    assert "another program, such as Excel or the instrument's, has locked it" in refusal(data)
