"""The simulated runs, and what other libraries make of them."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import curve_fit

RUNS = Path(__file__).parents[1] / "data" / "runs"
KINETICS, KINETICS_MAP = RUNS / "kinetics.txt", RUNS / "kinetics_layout.csv"
DAYS = sorted((RUNS / "days").glob("*.csv"))


def vmax_and_km(reads=slice(None), without=()):
    """From each well's slope over these reads."""
    plate = pd.read_csv(KINETICS, sep="\t", skiprows=2, encoding_errors="replace").iloc[reads]
    layout = pd.read_csv(KINETICS_MAP, index_col=0, encoding_errors="replace").stack()
    seconds = pd.to_timedelta(plate["Time"]).dt.total_seconds()
    wells = {row + column: conc for (row, column), conc in layout.items()}
    wells = {well: conc for well, conc in wells.items() if well not in without}
    rates = [np.polyfit(seconds, plate[well], 1)[0] for well in wells]
    tight = dict.fromkeys(("xtol", "ftol"), 1e-14)
    x = list(wells.values())
    return curve_fit(lambda s, v, k: v * s / (k + s), x, rates, (0.002, 25), **tight)[0]


def daily_slopes(files=DAYS):
    standards = (pd.read_csv(file).query("Type == 'Standard'") for file in files)
    return np.array([np.polyfit(day["Conc"], day["Area"], 1)[0] for day in standards])
