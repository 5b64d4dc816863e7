"""Write the sample files, which are simulated: python resources/make_samples.py"""

import csv
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parents[1] / "curvefit_app" / "assets" / "samples"


def write(name, columns):
    with (FOLDER / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        for row in zip(*columns.values(), strict=True):
            writer.writerow(c if isinstance(c, str) else f"{c:.4g}" for c in row)


def calibration(random):
    conc = np.r_[np.repeat([0, 0.5, 1, 2, 5, 10, 20, 50, 100], 3), 3.1, 3.1, 37, 37, 120]
    response = 0.004 + 0.021 * conc - 4.5e-5 * conc**2
    noise = random.normal(size=len(conc)).clip(-2, 2)  # so that only the planted slip stands out
    response += noise * np.where(conc > 0, 3.5e-4 * conc, 3e-4)
    response[16] *= 1.22
    names = ["Blank"] * 3 + [f"Std {1 + i // 3}" for i in range(24)]
    names += ["River A", "River A", "River B", "River B", "Outfall"]
    write("calibration", {"Sample": names, "conc": [*conc[:27], *[""] * 5], "abs": response})


def overfitting(random):
    x = np.array([0.0, 0.19, 0.25, 0.33, 0.4, 0.47, 0.55, 0.62, 0.72, 1.0])
    write("overfitting", {"x": x, "y": 1 + 2.6 * x - 1.6 * x**2 + random.normal(0, 0.1, len(x))})


def two_inputs(random):
    heat, ph = (g.ravel() for g in np.meshgrid(np.arange(30, 71, 8.0), np.arange(5, 8.1, 0.6)))
    u, v = (heat - 54) / 20, (ph - 6.8) / 1.5
    made = 82 - 14 * u**2 - 11 * v**2 + 6 * u * v + random.normal(0, 1.2, len(u))
    write("two_inputs", {"temperature": heat, "pH": ph, "yield": made})


def several_outputs(random):
    days = np.arange(0, 29, 2.0)
    losses = {"4 °C": (0.08, 0.0), "25 °C": (0.55, 0.004), "40 °C": (1.7, 0.022)}
    columns = {
        name: 100 - a * days + b * days**2 + random.normal(0, 0.7, len(days))
        for name, (a, b) in losses.items()
    }
    write("several_outputs", {"day": days, **columns})


def elisa(random):
    dose = np.repeat([0, 7.8, 15.6, 31.25, 62.5, 125, 250, 500, 1000, 2000], 2)
    od = 0.06 + 2.8 * dose**1.15 / (dose**1.15 + 240**1.15)
    write("elisa", {"pg/mL": dose, "OD450": od * random.normal(1, 0.03, len(dose))})


def decay(random):
    minutes = np.arange(0, 61, 1.5)
    counts = random.poisson(900 * np.exp(-minutes / 11) + 45)
    write("decay", {"minutes": minutes, "counts": counts})


def peaks(random):
    nm = np.arange(400, 651, 1.0)
    bands = ((0.62, 482, 14), (0.9, 521, 17), (0.35, 575, 20))
    signal = sum(h * np.exp(-0.5 * ((nm - centre) / sd) ** 2) for h, centre, sd in bands)
    write("peaks", {"nm": nm, "absorbance": 0.05 + signal + random.normal(0, 0.012, len(nm))})


def plate(random):
    """As a reader saves it, with no map: standards in columns 1 and 2, and 40 samples in pairs."""
    conc = np.exp(random.uniform(np.log(25), np.log(800), (8, 6)))
    conc[:, 0] = [*(1000 / 2.0 ** np.arange(7)), 0]
    conc[2, 4] = 1500
    conc = conc.repeat(2, axis=1)
    conc[4, 7] *= 1.7  # a slip of the pipette
    od = 0.06 + 3.1 * conc**1.1 / (conc**1.1 + 380**1.1)
    od *= 1 + 0.015 * random.normal(size=od.shape).clip(-2, 2)
    columns = {str(number): own.round(3) for number, own in enumerate(od.T, 1)}
    write("plate", {"OD450": "ABCDEFGH", **columns})


def sequence(random):
    """Two analytes by LC-MS. The QCs of the second read a quarter too high."""
    levels = 1, 2, 5, 10, 50, 100, 250, 500
    vials = [("Blank", "Blank", 0)] + [(f"STD{i}", "Standard", x) for i, x in enumerate(levels, 1)]
    qcs = [("LQC", "QC", 3), ("MQC", "QC", 80), ("HQC", "QC", 400)]
    vials += qcs + [(f"Plasma {i}", "Unknown", random.uniform(4, 420)) for i in range(1, 11)] + qcs
    rows = []
    for analyte, slope, bias in (("Caffeine", 0.02, 1.0), ("Paraxanthine", 0.013, 1.25)):
        for name, kind, x in vials:
            internal = round(random.normal(2e5, 1.2e4))
            ratio = 4e-4 + slope * x * (bias if kind == "QC" else 1) * random.normal(1, 0.025)
            nominal = x if kind in ("Standard", "QC") else ""
            rows.append((name, kind, analyte, nominal, str(round(ratio * internal)), str(internal)))
    names = "Sample", "Type", "Analyte", "Conc (ng/mL)", "Area", "IS Area"
    write("sequence", dict(zip(names, zip(*rows, strict=True), strict=True)))


def compounds(random):
    """Inhibitors in duplicate. The last is too weak for the doses to show its IC50."""
    dose = np.repeat(10_000 / 4.0 ** np.arange(9), 2)
    ic50s = {"Reference": 12, "A": 4, "B": 45, "C": 130, "D": 400, "E": 60_000}
    activity = np.concatenate([3 + 97 / (1 + dose / ic50) for ic50 in ic50s.values()])
    activity += 2 * random.normal(size=len(activity)).clip(-2, 2)
    doses = [f"{value:.5g}" for value in np.tile(dose, 6)]
    columns = {"Compound": np.repeat(list(ic50s), len(dose)), "Conc (nM)": doses}
    write("compounds", columns | {"Activity (%)": activity.round(1)})


def thermistor(random):
    """A 10 kΩ probe against a reference thermometer, with the uncertainty of each."""
    ohms = np.geomspace(97_000, 680, 13)
    celsius = 1 / (1.129e-3 + 2.341e-4 * np.log(ohms) + 8.77e-8 * np.log(ohms) ** 3) - 273.15
    columns = {
        "T_ref (°C)": [f"{t:.3f}" for t in celsius + 0.01 * random.normal(size=13).clip(-1.5, 1.5)],
        "u_T (°C)": [0.01] * len(ohms),
        "R (ohm)": [f"{r:.1f}" for r in random.normal(ohms, 2e-4 * ohms)],
        "u_R (ohm)": [f"{u:.2f}" for u in 2e-4 * ohms],
    }
    write("thermistor", columns)


if __name__ == "__main__":
    curves = calibration, overfitting, two_inputs, several_outputs, elisa, decay, peaks
    for make in (*curves, plate, sequence, compounds, thermistor):
        make(np.random.default_rng(3))
