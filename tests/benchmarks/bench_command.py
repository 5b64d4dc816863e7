"""From a CSV file to printed degree-10 coefficients, against a script of read_csv and polyfit.

The script imports scipy.special too, as any script that gave intervals would have to.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.timing import Row, seconds

SCRIPT = """import sys, numpy, pandas, scipy.special
table = pandas.read_csv(sys.argv[1])
print(numpy.polyfit(table.x, table.y, 10))"""

# A child's peak memory starts from its parent's, so a small process has to start it.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak / (1e6 if sys.platform == "darwin" else 1e3))"""


def compared(name, path, goal, repeat):
    # Both start from byte code, as installed programs do.
    environment = os.environ | {"PYTHONPYCACHEPREFIX": str(path.parent / "cache")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def output(*words):
        return subprocess.check_output([sys.executable, *words], env=environment)

    commands = ["-m", "curvefit_app", "fit", path, "--degree", "10"], ["-c", SCRIPT, path]
    peaks = [float(output("-c", PEAK, sys.executable, *words)) for words in commands]
    ours, peer = (seconds(lambda words=words: output(*words), repeat, 10) for words in commands)
    yield Row(f"curvefit fit, {name} rows", ours, "script", peer, goal)
    if name == "10⁷":
        yield Row("its peak memory", peaks[0], "script", peaks[1], "≥ 2×", "MB")


def million():
    yield from run("10⁶")


def ten_million():
    yield from run("10⁷")


def run(*sizes):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 10**6)
    y = np.sin(x) + 0.3 * x + rng.normal(size=len(x)) * 0.3
    lines = [f"{a:.6f},{b:.6f}\n" for a, b in zip(x.tolist(), y.tolist(), strict=True)]
    cases = {
        "20": (lines[:20], "", 5),
        "10⁴": (lines[: 10**4], "", 5),
        "10⁶": (lines, "≥ 1×", 7),
        "10⁷": (["".join(lines)] * 10, "≥ 2×", 3),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name in sizes or cases:
            parts, goal, repeat = cases[name]
            with (path := Path(folder, "data.csv")).open("w") as file:
                file.writelines(["x,y\n", *parts])
            yield from compared(name, path, goal, repeat)
