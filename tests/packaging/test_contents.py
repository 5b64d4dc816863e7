import configparser
import os
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from curvefit_app.export.formats import FORMATS
from curvefit_app.manual import page

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(sys.platform != "linux", reason="the archive is for Linux")
def test_the_archive_adds_itself_to_the_menu_and_takes_itself_out(tmp_path):
    folder = shutil.copytree(ROOT / "packaging" / "linux", tmp_path / "R&D tools")
    shutil.copy(ROOT / "resources" / "icon.svg", folder / "curvefit.svg")
    (folder / "curvefit").touch()
    home = tmp_path / "home"
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}

    subprocess.run([folder / "install.sh"], env=environment, check=True)
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(home / ".local/share/applications/curvefit.desktop")
    assert shlex.split(entry["Desktop Entry"]["Exec"]) == [str(folder / "curvefit"), "%f"]
    declared = (home / ".local/share/mime/packages/curvefit.xml").read_text()
    assert f'type="{entry["Desktop Entry"]["MimeType"].rstrip(";")}"' in declared
    assert (home / ".local/bin/curvefit").samefile(folder / "curvefit")

    subprocess.run([folder / "install.sh", "--remove"], env=environment, check=True)
    assert not list(home.rglob("curvefit*"))


def test_help_is_the_manuals_own_page():
    assert page("batch") == (ROOT / "docs" / "batch.md").read_text(encoding="utf-8")


def test_the_check_of_a_package_covers_every_export():
    starts = runpy.run_path(ROOT / "packaging" / "main_job.py")["STARTS"]
    assert set(starts) == {Path(format.ending).suffix for format in FORMATS.values()}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_window_gives_a_sentence():
    done = subprocess.run([sys.executable, "-m", "curvefit_app"], env={}, capture_output=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
