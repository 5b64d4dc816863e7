"""start.py on a tiny project of the same shape, which builds and installs with no network."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

START = Path(__file__).parents[2] / "packaging" / "start.py"
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs system libraries")

PROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
name = "tiny"
version = "1"
dependencies = [{}]
"""
BACKEND = """
import os, tomllib, zipfile

def build_editable(folder, *_, **__):
    with open("pyproject.toml", "rb") as file:
        needs = "".join(f"Requires-Dist: {d}\\n" for d in tomllib.load(file)["project"]["dependencies"])
    with zipfile.ZipFile(f"{folder}/tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.pth", os.getcwd())
        wheel.writestr("tiny-1.dist-info/METADATA", f"Metadata-Version: 2.1\\nName: tiny\\nVersion: 1\\n{needs}")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    return "tiny-1-py3-none-any.whl"
"""  # noqa: E501


def test_it_installs_once_and_again_when_the_requirements_or_the_folder_change(tmp_path):
    root, data = tmp_path / "a checkout", tmp_path / "data"
    for folder in (root / "packaging", root / "curvefit_app", data):
        folder.mkdir(parents=True)
    shutil.copy(START, root / "packaging")
    (root / "pyproject.toml").write_text(PROJECT.format(""))
    (root / "backend.py").write_text(BACKEND)
    (root / "curvefit_app" / "__main__.py").write_text(
        "import numbers, os, sys; print(sys.argv[1:], os.listdir()); sys.exit(3)"
    )
    (data / "numbers.py").write_text("raise SystemExit('a data file was run')")

    def start():
        command = [sys.executable, root / "packaging" / "start.py", "fit", "a b.csv"]
        offline = os.environ | {"PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        done = subprocess.run(command, cwd=data, env=offline, capture_output=True, text=True)
        return done.returncode, done.stdout, "Installing" in done.stderr

    ran = 3, "['fit', 'a b.csv'] ['numbers.py']\n"
    assert start() == (*ran, True)
    assert start() == (*ran, False)
    root = root.rename(tmp_path / "moved")
    assert start() == (*ran, True)
    (root / "pyproject.toml").write_text(PROJECT.format('"pip<1"'))
    assert start() == (1, "", True)
    assert not (root / ".venv" / "curvefit-installed.json").exists()


@pytest.fixture
def start(tmp_path, monkeypatch):
    """The script as a module, for an ordinary user with only the programs that a test adds."""
    spec = importlib.util.spec_from_file_location("start", START)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    return module


def add_program(path, script=""):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


LIBRARIES = {"libc.so.6": "libc6", "libabsent.so.1": "libabsent1"}


@linux
@pytest.mark.parametrize(
    ("manager", "advice"),
    [
        ("apt-get", "sudo apt-get install -y --no-install-recommends libabsent1\n"),
        ("dnf", "sudo dnf install -y 'libabsent.so.1()(64bit)'\n"),
        ("other", "needs libabsent.so.1."),
    ],
)
def test_without_the_right_to_install_it_gives_the_command(start, tmp_path, manager, advice):
    add_program(tmp_path / manager)
    add_program(tmp_path / "sudo", "exit 1")
    with pytest.raises(SystemExit) as stop:
        start.provide_qt(LIBRARIES)
    assert advice in stop.value.code


@linux
def test_with_the_right_it_installs_only_what_is_missing(start, tmp_path):
    add_program(tmp_path / "apt-get", f'echo "$@" >> {tmp_path}/log')
    add_program(tmp_path / "sudo", 'shift; "$@"')
    start.FONT_FOLDERS = [tmp_path]
    start.provide_qt(LIBRARIES)
    assert (tmp_path / "log").read_text().splitlines()[-2:] == [
        "update",
        "install -y --no-install-recommends libabsent1 fonts-dejavu-core",
    ]
