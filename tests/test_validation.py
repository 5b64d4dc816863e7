"""The manual's command for repeating the validation."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.nist import from_dat

# In NIST's layout, with numbers of our own.
NONLINEAR = """Dataset Name:  Trial
               Data              (lines 13 to 14)
Data:          1 Response  (y = volume)
               y = b1*(1-exp[-b2*x])
                   / 2  +  e
        Start 1     Start 2           Parameter     Standard Deviation
  b1 =   500         250           2.5E+02  2.5E+00
  b2 =     0.01        0.05        5.5E-02  7.5E-06

Residual Sum of Squares:                    1.25E-01
Residual Standard Deviation:                1.5E-01
Data:   y               x
      10.5E0      77.5E0
      14.5E0     114.5E0
"""


def test_a_dat_file_is_read_with_either_line_ending():
    for text in (NONLINEAR, NONLINEAR.replace("\n", "\r\n")):
        problem, table = from_dat(text)
        assert problem["formula"] == "b1*(1-exp(-b2*x))/2"
        assert (problem["start2"], problem["estimates"]) == ([250, 0.05], ["2.5E+02", "5.5E-02"])
        assert (table["x"].tolist(), table["y"].tolist()) == ([77.5, 114.5], [10.5, 14.5])


@pytest.mark.parametrize("is_named", [False, True])
def test_with_no_data_the_validation_fails(tmp_path, is_named):
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-x",
            "-k",
            "nist",
            "tests/fitting/linear/test_reference.py",
        ],
        env=os.environ | {"CURVEFIT_REFERENCE_DATA": str(tmp_path) if is_named else ""},
        cwd=Path(__file__).parents[1],
        capture_output=True,
    )
    assert done.returncode == 1
    assert (b"has no Norris.dat" if is_named else b"Nothing was validated") in done.stdout
