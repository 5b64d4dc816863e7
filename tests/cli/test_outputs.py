"""What the command writes never takes the place of something else, and fails in one sentence."""

import os
import subprocess
import sys

import pytest

from tests.support.batch import standards
from tests.support.fit_command import fit, refusal
from tests.support.locks import files_under, lock


@pytest.fixture
def data(tmp_path):
    standards(path := tmp_path / "data.csv")
    return path


@pytest.mark.parametrize("option", ["--save", "--report", "--save-method"])
@pytest.mark.parametrize("name", ["other.csv", "BOOK.XLSX", "scan.xy"])
def test_a_wrong_ending_is_refused(data, tmp_path, option, name):
    (tmp_path / name).write_text("x,y\n1,2\n")
    before = files_under(tmp_path)
    status, _, said = fit(data, "--export", tmp_path / "a.json", option, tmp_path / name)
    assert status == 2 and "ends in" in said
    assert files_under(tmp_path) == before


@pytest.mark.parametrize("locked", ["a.csv", "a.json", "a.curvefit"])
def test_one_locked_file_leaves_the_whole_set_as_it_was(data, tmp_path, monkeypatch, locked):
    monkeypatch.chdir(tmp_path)
    words = data, "--export", "a.csv", "--export", "a.json", "--save", "a.curvefit"
    assert fit(*words)[0] == 0
    before = files_under(tmp_path)
    lock(monkeypatch, locked)
    assert locked in refusal(*words, "--export", "new.json", "--degree", 2)
    assert files_under(tmp_path) == before


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
@pytest.mark.parametrize("words", [["fit"], ["fit", "--json"], ["read"]])
def test_output_that_cannot_be_written_gives_no_traceback(data, words):
    def said(output):
        command = [sys.executable, "-m", "curvefit_app", *words, data]
        ended = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True)
        os.close(output)
        assert ended.returncode == 1 and "Error" not in ended.stderr
        return ended.stderr

    assert "no space left" in said(os.open("/dev/full", os.O_WRONLY))
    reader, writer = os.pipe()
    os.close(reader)
    assert "Cannot" not in said(writer)
