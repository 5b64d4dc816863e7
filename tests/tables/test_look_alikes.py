"""Made-up exports in the manner of real instruments, and the x and y that each should open on.

In look_alikes.txt, `== title: x y` begins an export and names the two series that are wanted. A
line with fields such as `{time}` stands for 60 records, and `→` for a tab. A third word in the
title is text that y's name must hold.
"""

import re
from pathlib import Path

import numpy as np
import pytest

from curvefit_app.tables.guess import arranged
from curvefit_app.tables.read import read_text

ROWS = np.arange(60)
NOISE = np.random.default_rng(5).normal(size=(6, 60))
SERIES = {
    "n": ROWS + 1,
    "time": 0.5 * ROWS,
    "epoch": 1773655200 + ROWS,
    "saw": (ROWS % 22 * 0.5 + 0.01 * np.abs(NOISE[0])).round(3),
    "step": ROWS // 22 + 1,
    "scale": 400.5 + 2 * ROWS,
    "ramp": (25 + 5 * ROWS + 0.1 * NOISE[0]).round(2),
    "bent": (0.01 + (ROWS / 60) ** 2.5).round(5),
    "loop": (0.02 + 0.9 * np.sin(ROWS / 22) ** 2).round(5),
    "decades": (1e5 / 1.25**ROWS).round(4),
    "zigzag": (0.05 * np.minimum(ROWS, 60 - ROWS)).round(2),
    "rise": (9 - 8 * np.exp(-ROWS / 15) + 0.05 * NOISE[1]).round(4),
    "fall": (0.2 + 70 * np.exp(-ROWS / 9) + 0.02 * NOISE[2]).round(4),
    "peak": (3 + 80 * np.exp(-(((ROWS - 25) / 6) ** 2)) + 0.3 * NOISE[3]).round(3),
    "wave": (20 + 4 * np.sin(ROWS / 7) + 0.05 * NOISE[4]).round(3),
    "flat": (101.3 + 0.03 * NOISE[5]).round(2),
    "noise": (0.1 * NOISE[4]).round(4),
}
EXPORTS = re.findall(
    r"(?ms)^== (.+?): (.+?)\n(.*?)(?=^== |\Z)",
    Path(__file__).with_name("look_alikes.txt").read_text(encoding="utf-8"),
)


def filled(line):
    if "{" not in line:
        return line
    records = ({name: values[at] for name, values in SERIES.items()} for at in ROWS)
    return "".join(line.format(**own, clock=f"10:00:{own['n'] - 1:02}") for own in records)


@pytest.mark.parametrize(("title", "wanted", "text"), EXPORTS, ids=[e[0] for e in EXPORTS])
def test_opens_on_what_was_measured(title, wanted, text):
    found = arranged(read_text("".join(map(filled, text.replace("→", "\t").splitlines(True)))))
    columns = {column.name: column.values for column in found.reading.table.columns}
    x, y, *name = wanted.split()
    assert not found.reading.doubts
    points = np.array([columns[found.x], columns[found.y[0]]])
    xs, ys = points[:, np.isfinite(points).all(axis=0)]
    np.testing.assert_allclose(ys, SERIES[y], err_msg=found.y[0])
    if x == "clock":
        np.testing.assert_allclose(xs - xs[0], ROWS, err_msg=found.x)
    else:
        np.testing.assert_allclose(xs, SERIES[x], err_msg=found.x)
    assert " ".join(name) in found.y[0]
