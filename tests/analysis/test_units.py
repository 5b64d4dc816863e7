"""The units of a fit's values."""

import pytest

from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.units import units_of
from tests.support.exports import line


@pytest.mark.parametrize(
    ("heading", "unit"),
    [("pg/mL", "pg/mL"), ("µmol/L", "µmol/L"), ("mass/mg", "mg"), ("Conc (pg/mL)", "pg/mL")],
)
def test_the_unit_in_a_heading(heading, unit):
    assert units_of(analyse(line(heading)))[0] == unit
