"""What was set along a time axis stays at its moment when the unit changes."""

import numpy as np

from curvefit_app.fitting.spec import PlacedPeak
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset
from curvefit_app.project.editing.choices import with_time_unit
from curvefit_app.tables.table import Column, Table


def test_placed_peaks_and_the_sd_of_x_follow_the_unit():
    table = Table((Column("t", np.arange(300.0), "duration"), Column("y", np.ones(300))))
    analysis = Analysis(Dataset(table)).with_settings(x=("t",), y=("y",))
    analysis = analysis.with_model(kind="gaussian", placed=(PlacedPeak(120, 30), PlacedPeak(240)))
    fit = with_time_unit(analysis.with_weighting(x_sigma=6.0), "min").settings.fit
    assert fit.model.placed == (PlacedPeak(2, 0.5), PlacedPeak(4))
    assert fit.weighting.x_sigma == 0.1
