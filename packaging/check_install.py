"""Check the wheel, and an install from this checkout's git URL, each in a new environment."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from main_job import check_commands, command, expect, write_data

ROOT = Path(__file__).resolve().parents[1]

ASSETS = """
import sys
from importlib.resources import files
from PySide6.QtGui import QImage
import curvefit_app, curvefit_app.gui.application
from curvefit_app.manual import page
from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.examples import EXAMPLES, open_example

assert curvefit_app.__file__.startswith(sys.prefix)
assert all(analyse(open_example(key)).fitted for key in EXAMPLES if key != "plate")
assert open_example("plate").table.row_count == 96  # it has no fit until it is mapped
assert QImage(str(files("curvefit_app") / "assets" / "icon.png")).width() == 256
assert page("numbers").startswith("#")
"""


def check(requirement: str, folder: Path) -> None:
    print(f"Installing {requirement}", flush=True)
    venv.create(folder / "env", with_pip=True)
    programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([programs / "python", "-m", "pip", "install", "-q", requirement], check=True)
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    write_data(folder)
    check_commands(command(programs / "curvefit", folder, environment), folder)
    python = command(programs / "python", folder, environment)
    expect(python("-c", ASSETS) == "", "the window's code, the samples, the icon and the help")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        build = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT]
        subprocess.run(build, check=True)
        check(str(next(folder.glob("curvefit-*.whl"))), folder / "wheel")
        check(f"git+{ROOT.as_uri()}", folder / "git")


if __name__ == "__main__":
    main()
