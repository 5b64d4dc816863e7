"""A batch against a plain loop of pandas and statsmodels, each a whole process from its start."""

import compileall
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import curvefit_app
from tests.benchmarks.timing import Row, clock
from tests.support.batch import method_file

LOOP = """
import sys
from pathlib import Path
import pandas as pd
import statsmodels.api as sm

rows = []
for path in sorted(Path(sys.argv[1]).glob("*.csv")):
    table = pd.read_csv(path)
    x, y = table["conc"].to_numpy(), table["abs"].to_numpy()
    fit = sm.WLS(y, sm.add_constant(x), weights=1 / x**2).fit()
    rows.append([path.name, *fit.params, *fit.bse, fit.rsquared])
pd.DataFrame(rows).to_csv(sys.argv[2])
"""
# A child's peak starts from its parent's size, so a small process does the starting.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def write_files(folder, count, rows):
    folder.mkdir()
    random, x = np.random.default_rng(0), np.geomspace(1, 50, rows).round(4)
    for number in range(count):
        y = (0.004 + 0.02 * x) * (1 + 0.02 * random.normal(size=rows))
        lines = map("{},{:.5f}\n".format, x.tolist(), y.tolist())
        (folder / f"run{number}.csv").write_text("conc,abs\n" + "".join(lines))


def in_turns(commands, repeat):
    """Each command's median time. They take turns, so that a busy spell slows them alike."""
    times = np.empty((repeat, len(commands)))
    for place in np.ndindex(times.shape):
        start = clock()
        subprocess.run(commands[place[1]], check=True, stdout=subprocess.DEVNULL)
        times[place] = clock() - start
    return np.median(times, axis=0)


def hundred_files():
    yield from against_loop((100, 10**4))


def small_files():
    yield from against_loop((1000, 20))


def batch_command(root):
    compileall.compile_dir(Path(curvefit_app.__file__).parent, quiet=1)  # as any install does
    return [sys.executable, "-m", "curvefit_app", "batch", method_file(root), "--out", root]


def against_loop(*sizes):
    with tempfile.TemporaryDirectory() as scratch:
        batch = batch_command(root := Path(scratch))
        for count, rows in sizes:
            write_files(folder := root / f"{count}x{rows}", count, rows)
            loop = [sys.executable, "-c", LOOP, folder, root / "loop.csv"]
            ours, peer = in_turns([[*batch, folder], loop], 3 if rows < 10**6 else 1)
            case = f"batch of {count:,} files of {rows:,} rows"
            goal = {1000: "≥ 1×", 100: "≥ 2×"}.get(count, "")
            yield Row(case, ours, "read_csv + WLS loop", peer, goal)


def run():
    yield from against_loop((1000, 20), (1000, 100), (100, 10**4), (4, 10**6))
    if os.name == "posix":
        with tempfile.TemporaryDirectory() as scratch:
            batch = batch_command(root := Path(scratch))
            for count in (1000, 10_000):
                write_files(root / f"{count}x20", count, 20)
                command = [sys.executable, "-c", PEAK, *batch, root / f"{count}x20"]
                peak = int(subprocess.check_output(command)) * (
                    1 if sys.platform == "darwin" else 1024
                )
                case = f"largest process in a batch of {count:,} files"
                yield Row(case, peak / 1e6, goal="flat", unit="MB")
