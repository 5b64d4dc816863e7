"""Check the self-contained application in dist/, as a user with no Python would run it.

On Linux that is the unpacked archive, and its real window is driven under Xvfb with xdotool.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from main_job import check_commands, command, expect, near, write_data
from screen import Screen, column_of, running, wait_for

DIST = Path(__file__).resolve().parents[1] / "dist"
MOST_MEGABYTES = 400


def check_window(program: Path, folder: Path, environment: dict[str, str]) -> float:
    """Gives the seconds from the start to a window with its file open."""
    curvefit, screen = command(program, folder, environment), Screen(program, folder, environment)
    for name, model, right in (
        ("doses.xlsx", "--model=4pl", [0.1, 1.5, 2, 12]),
        ("parabola.csv", "--degree=2", [0.5, 2, 3]),
    ):
        stem, home = Path(name).stem, folder / f"home for {name}"
        environment["HOME"] = str(home)  # or it would offer to recover the last one's work
        curvefit("fit", name, model, "--export=a.csv", "--export=a.png", "--save-method=m")
        with screen.window_on(name):
            screen.press(f"^{name}", "alt+f", "l")
            screen.press("method", "Return", text=str(folder / "m"))
            screen.press(f"^{name}", "ctrl+e")
            screen.press("^Export", "Return")
            found = column_of(folder / f"{stem}-coefficients.csv", "Value")[: len(right)]
            expect(near(sorted(map(abs, found)), right), f"the window fits {name}, {model}")
            wait_for((folder / f"{stem}-figure.png").exists, "the window's figure")
            if name.endswith(".csv"):
                screen.press(f"^{name}", "ctrl+b")
                screen.press("^Files to fit", "Return", text='"parabola.csv" "copy.csv"')
                screen.press("^Run over files", "Return")
                found = column_of(folder / "Curvefit results" / "summary.csv", "b2")
                expect(near(found, [0.5, 0.5]), "the window runs a batch")
    environment["HOME"] = str(folder / "home")
    for _ in range(5):
        with screen.window_on("copy.csv"):
            pass
    return statistics.median(screen.start_times[2:])


def check_contents(application: Path) -> None:
    size = sum(path.lstat().st_size for path in application.rglob("*"))
    print(f"Unpacked: {size / 1e6:.0f} MB")
    expect(size <= MOST_MEGABYTES * 1e6, f"a size of at most {MOST_MEGABYTES} MB")
    licences = application / "_internal/licences"
    assets = application / "_internal/curvefit_app/assets"
    expect((licences / "README.txt").exists(), "the licences")
    expect(any(licences.glob("typst */*LICENSE")), "the licence of Typst")
    expect(any(licences.glob("typst */*NOTICE.txt")), "the licences of Typst's fonts")
    expect(any(licences.glob("matplotlib */*LICENSE_DEJAVU")), "the licence of the report's font")
    expect((assets / "help/numbers.md").exists(), "the help")
    expect((assets / "report.typ").exists(), "the report's template")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, application = Path(scratch).resolve(), DIST / "curvefit"
        if sys.platform == "linux":
            archive = max(DIST.glob("curvefit-*.tar.gz"), key=os.path.getmtime)
            subprocess.run(["tar", "xf", archive, "-C", folder], check=True)
            application = folder / "curvefit"
            print(f"Archive: {archive.stat().st_size / 1e6:.0f} MB")
        check_contents(application)

        kept = {"SYSTEMROOT", "TEMP", "USERPROFILE", "LOCALAPPDATA"}  # Windows needs these
        environment = {name: os.environ[name] for name in kept & os.environ.keys()}
        environment |= {"PATH": str(folder / "nothing"), "HOME": str(folder), "LANG": "C.UTF-8"}
        write_data(folder)
        check_commands(command(application / "curvefit", folder, environment), folder)
        if sys.platform == "linux":
            options = "-displayfd", 1, "-screen", 0, "1280x720x24", "-nolisten", "tcp", "-noreset"
            with running("Xvfb", *options, stdout=subprocess.PIPE) as display:
                environment["DISPLAY"] = f":{display.stdout.readline().strip()}"
                seconds = check_window(application / "curvefit", folder, environment)
            print(f"From the start to a window with its file open: {seconds:.2f} s")


if __name__ == "__main__":
    main()
