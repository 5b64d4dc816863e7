import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from curvefit_app.analysis.examples import open_example
from curvefit_app.analysis.outcome import analyse
from curvefit_app.errors import CurvefitError
from curvefit_app.export.formats import FORMATS, write
from curvefit_app.project.export_choices import ExportChoices
from curvefit_app.project.loading.method import save_method
from curvefit_app.project.project import Project
from curvefit_app.project.storage.atomic import all_or_none, replacing
from curvefit_app.project.storage.project_file import load_project, save_project
from tests.support.locks import files_under, lock
from tests.support.saved_examples import METHOD, PROJECT, contents

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and limits")

SAVE_UNTIL_HALFWAY = """
import sys
from pathlib import Path
import numpy as np
from curvefit_app.progress import watching
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset
from curvefit_app.project.project import Project
from curvefit_app.project.storage.project_file import save_project
from curvefit_app.tables.table import Column, Table

def wait(done):
    if done == 0.5:  # one column of two is written
        print("halfway", flush=True)
        sys.stdin.read()

with watching(wait):
    dataset = Dataset(Table(tuple(Column(n, np.ones(10**5)) for n in "ab")))
    save_project(Project.of(Analysis(dataset)), Path(sys.argv[1]))
"""


@pytest.fixture
def earlier(tmp_path):
    save_project(PROJECT, path := tmp_path / "work.curvefit")
    return path


def test_a_save_killed_midway_leaves_the_earlier_file(earlier):
    command = [sys.executable, "-c", SAVE_UNTIL_HALFWAY, earlier]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as saving:
        assert saving.stdout.readline().strip() == b"halfway"
        saving.kill()
        saving.wait()
    assert contents(load_project(earlier)) == contents(PROJECT)


def exporting(key):
    outcome = analyse(open_example("calibration"))
    return lambda path: write({path: FORMATS[key]}, outcome, ExportChoices(dpi=50))


SAVES = {
    "project": lambda: lambda path: save_project(Project.of(open_example("peaks")), path),
    "method": lambda: lambda path: save_method(METHOD, path),
} | {
    key: lambda key=key: exporting(key)
    for key in ("fitted-csv", "workbook", "json", "figure-png", "figure-pdf", "report")
}


@posix
@pytest.mark.parametrize("kind", SAVES)
def test_a_disk_that_fills_leaves_the_earlier_file(kind, earlier):
    import resource

    save, before = SAVES[kind](), earlier.read_bytes()
    save(whole := earlier.with_name("whole"))
    usual, size = resource.getrlimit(resource.RLIMIT_FSIZE), whole.stat().st_size
    for room in (0, size // 2, size - 20):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
        try:
            with pytest.raises(CurvefitError, match="Cannot write"):
                save(earlier)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        assert earlier.read_bytes() == before
        assert set(earlier.parent.iterdir()) == {earlier, whole}


def test_a_full_disk_that_shows_only_when_the_file_is_flushed(earlier, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(CurvefitError, match="disk is full"):
        save_project(Project.of(open_example("peaks")), earlier)
    assert contents(load_project(earlier)) == contents(PROJECT)


def test_a_virus_scanners_brief_lock_is_waited_out(earlier, monkeypatch):
    refused = lock(monkeypatch, earlier.name, tries=3)
    with replacing(earlier) as file:
        file.write(b"new")
    assert len(refused) == 3 and files_under(earlier.parent) == {earlier: b"new"}


@pytest.mark.parametrize("has_links", [True, False])
def test_a_set_that_fails_at_its_last_file_is_undone(earlier, monkeypatch, has_links):
    def refuse(*_):
        raise OSError(errno.EPERM, "This drive has no hard links")

    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", refuse)
    (outdated := earlier.with_name("outdated")).write_text("old")
    before = files_under(earlier.parent)
    lock(monkeypatch, "last")
    with pytest.raises(CurvefitError, match="last"), all_or_none() as files:
        files.remove(outdated)
        for name in (earlier.name, "new", "last"):
            with replacing(earlier.with_name(name)) as file:
                file.write(b"new")
    assert files_under(earlier.parent) == before


def test_places_that_cannot_be_written(tmp_path, earlier):
    for path in (tmp_path, tmp_path / "missing" / "a", earlier / "a", tmp_path / ("a" * 300)):
        with pytest.raises(CurvefitError, match="Cannot write"), replacing(path):
            pass
    assert list(tmp_path.iterdir()) == [earlier]


@posix
def test_a_link_and_permissions_are_kept(earlier):
    earlier.chmod(0o600)
    (link := earlier.with_name("link")).symlink_to(earlier)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink() and earlier.read_bytes() == b"new"
    assert earlier.stat().st_mode & 0o777 == 0o600


def test_a_read_only_file_is_not_replaced(earlier):
    earlier.chmod(0o444)
    if os.access(earlier, os.W_OK):
        pytest.skip("this user may write anything")
    with pytest.raises(CurvefitError, match="read-only"):
        save_project(Project.of(open_example("peaks")), earlier)
