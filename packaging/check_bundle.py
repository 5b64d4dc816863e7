"""Check the self-contained application in dist/, as a user with no Python would run it.

On Linux that is the unpacked archive, and its real window is driven under Xvfb with xdotool.
"""

import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from main_job import check_commands, command, expect, near, write_data

DIST = Path(__file__).resolve().parents[1] / "dist"
PATIENCE = 120  # seconds
MOST_MEGABYTES = 400


def wait_for(found: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not found():
        if time.monotonic() > deadline:
            raise SystemExit(f"Gave up waiting for {what}.")
        time.sleep(0.02)


@contextmanager
def running(*line: object, **options: object) -> Iterator[subprocess.Popen]:
    with subprocess.Popen(list(map(str, line)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Screen:
    def __init__(self, program: Path, folder: Path, environment: dict[str, str]) -> None:
        self._program, self._folder, self._environment = program, folder, environment
        self.start_times: list[float] = []

    def _xdotool(self, *words: str) -> str:
        display = os.environ | {"DISPLAY": self._environment["DISPLAY"], "LC_ALL": "C.UTF-8"}
        done = subprocess.run(["xdotool", *words], env=display, capture_output=True, text=True)
        return done.stdout.strip()

    def _find(self, title: str) -> str:
        return self._xdotool("search", "--onlyvisible", "--limit", "1", "--name", title)

    def press(self, title: str, *keys: str, text: str = "") -> None:
        """Type the text and then the keys in the window with this title, once it is there."""
        wait_for(lambda: self._find(title), f"a window called {title}")
        self._xdotool("windowfocus", "--sync", self._find(title), "sleep", "1", "type", text)
        self._xdotool("key", "--delay", "300", *keys)

    @contextmanager
    def window_on(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        with running(self._program, name, cwd=self._folder, env=self._environment):
            wait_for(lambda: self._find(f"^{name}"), f"the window to open {name}")
            self.start_times.append(time.perf_counter() - start)
            yield
        wait_for(lambda: not self._find("Curvefit"), "the window to go")


def column_of(path: Path, name: str) -> list[float]:
    wait_for(path.exists, path.name)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [float(row[name]) for row in csv.DictReader(file)]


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


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, application = Path(scratch).resolve(), DIST / "curvefit"
        if sys.platform == "linux":
            archive = max(DIST.glob("curvefit-*.tar.gz"), key=os.path.getmtime)
            subprocess.run(["tar", "xf", archive, "-C", folder], check=True)
            application = folder / "curvefit"
            print(f"Archive: {archive.stat().st_size / 1e6:.0f} MB")
        size = sum(path.lstat().st_size for path in application.rglob("*"))
        print(f"Unpacked: {size / 1e6:.0f} MB")
        expect(size <= MOST_MEGABYTES * 1e6, f"a size of at most {MOST_MEGABYTES} MB")
        licences = application / "_internal/licences"
        assets = application / "_internal/curvefit_app/assets"
        expect((licences / "README.txt").exists(), "the licences")
        expect(any(licences.glob("typst */*LICENSE")), "the licence of Typst")
        expect((assets / "help/numbers.md").exists(), "the help")
        expect((assets / "report.typ").exists(), "the report's template")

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
