"""What random use opens and types: ordinary files, awkward ones, and work that is well advanced."""

import shlex
import shutil
from contextlib import chdir
from importlib.resources import files
from pathlib import Path

import numpy as np

from tests.support.fit_command import fit

RUNS = Path(__file__).parents[2] / "data" / "runs"
TOGETHER = [
    ["elisa_grid.txt", "elisa_layout.csv"],
    ["kinetics.txt", "kinetics_layout.csv"],
    ["run1.csv", "run2.csv", "run3.csv"],
    ["days"],
]
NUMBERS = ["0", "1", "2", "3.5", "-1", "0.2", "10", "50", "500"]
TEXTS = [
    *("", "0,25", "1,234", "1e150", "1e-150", "1e999", "nan", "2026-03-04", "1000 pg/mL"),
    *("abc", "<b>x", "=1+1", "R&D", "濃度", "IC_{50}", "(("),
    *("x", "x; x^2", "log(x); 1/x", "x1*x2", "a*x+b", "a*exp(-x/t)+c", "a/(x-b)", "2*b1"),
    *("1; 2; 3", "1 20; 2 25", "S1 0.3 0.31", "1\t2\n3\t5\n4\t9\n"),
]

# Chance alone would seldom get this far in one sitting.
PROJECTS = {
    "plate": "elisa_grid.txt --layout elisa_layout.csv --model 4pl --weights 1/y^2",
    "sequence": "sequence.csv --divide-by 'IS Area' --weights 1/x^2 --unknown 2,2.1",
    "chain": "kinetics.txt --layout kinetics_layout.csv --then --model michaelis-menten",
    "trend": "days --then",
    "shared": "run1.csv run2.csv run3.csv --share b1 --error-bars sd --find crossing",
    "potency": "compounds_long.csv --model 4pl --reference Ref --zero 'No cells' --hundred DMSO",
    "sensor": "thermistor.csv --model steinhart-hart --find worst-deviation --at-y=0:90:10",
    "errors in x": "loadcell.csv --x-sigma 0.01 --y-sigma 0.01 --find x-intercept --at 1",
    "read off": "decay.csv --model decay --find slope:2 --find area:0:10 --derive r=a/tau --at 3",
    "peaks": "peaks.csv --model gaussian --peaks 3 --peak-at 482",
    "unknowns": "calibration.csv --degree 2 --standards chromatography --limits ich-blanks",
    "ridge": "overfitting.csv --degree 6 --penalty elastic-net",
    "formula": "decay.csv --formula a*exp(-x/t)+c --fix c=45 --at 0:60:5",
    "inputs": "two_inputs.csv --x 1 --x 2 --y 3 --degree 2 --at 50,6",
}


def make_files(folder):
    shutil.copytree(RUNS, folder, dirs_exist_ok=True)
    for sample in (files("curvefit_app") / "assets" / "samples").iterdir():
        if not (folder / sample.name).exists():
            (folder / sample.name).write_bytes(sample.read_bytes())
    x = np.random.default_rng(0).uniform(1, 9, 30_000)
    tables = {
        "large": (x, np.sqrt(x) + np.sin(997 * x) / 9),
        "huge values": (x[:12] * 1e150, x[:12] ** 2 * 1e150),
        "tiny values": (x[:12] * 1e-150, x[:12] ** 2 * 1e-150),
        "constant": (x[:9], np.ones(9)),
        "one row": (x[:1], x[:1]),
    }
    for name, pair in tables.items():
        np.savetxt(folder / f"{name}.csv", np.c_[pair], delimiter=",", header="x,y", comments="")
    lines = [f"2026-03-{d:02};{'AB'[d % 2]};{d * d},5;0,{d}" for d in range(1, 25)]
    (folder / "dates.txt").write_text("\n".join(["day;lot;mass;sd", *lines, "2026-04-01;A;n/a;1"]))
    (folder / "doubt.txt").write_text("x\ty\n1\t1,100\n2\t2,100\n3\t3,300\n")
    (folder / "two tables.csv").write_text("x,y\n1,2\n2,4\n3,7\n\nt,mass\n1,9\n2,8\n3,6\n4,5\n")
    (folder / "empty.csv").touch()


def make_project(folder, name):
    path = folder / f"{name}.curvefit"
    if not path.exists():
        with chdir(folder):
            status, _, complaint = fit(*shlex.split(PROJECTS[name]), "--save", path)
        assert status == 0, complaint
    return path
