"""The named curves, in the order of the Model list. A new one is one `NamedCurve` in its group."""

from curvefit_app.fitting.nonlinear.definition import NamedCurve
from curvefit_app.fitting.nonlinear.named.exponentials import EXPONENTIALS
from curvefit_app.fitting.nonlinear.named.sigmoids import SIGMOIDS
from curvefit_app.fitting.nonlinear.named.waves import WAVES
from curvefit_app.fitting.nonlinear.peaks.shapes import PEAKS
from curvefit_app.fitting.nonlinear.sensors import SENSORS
from curvefit_app.fitting.nonlinear.two_lines import TWO_LINES

CURVES: dict[str, NamedCurve] = EXPONENTIALS | SIGMOIDS | TWO_LINES | PEAKS | WAVES | SENSORS
