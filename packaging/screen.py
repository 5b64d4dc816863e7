"""A packaged Curvefit's real window, used by keyboard through xdotool."""

import csv
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

PATIENCE = 120  # seconds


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

    def find(self, title: str) -> str:
        return self._xdotool("search", "--onlyvisible", "--limit", "1", "--name", title)

    def press(self, title: str, *keys: str, text: str = "") -> None:
        """Type the text and then the keys in the window with this title, once it is there."""
        wait_for(lambda: self.find(title), f"a window called {title}")
        self._xdotool("windowfocus", "--sync", self.find(title), "sleep", "1", "type", text)
        self._xdotool("key", "--delay", "300", *keys)

    @contextmanager
    def window_on(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        with running(self._program, name, cwd=self._folder, env=self._environment):
            wait_for(lambda: self.find(f"^{name}"), f"the window to open {name}")
            self.start_times.append(time.perf_counter() - start)
            yield
        wait_for(lambda: not self.find("Curvefit"), "the window to go")


def column_of(path: Path, name: str) -> list[float]:
    wait_for(path.exists, path.name)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [float(row[name]) for row in csv.DictReader(file)]
