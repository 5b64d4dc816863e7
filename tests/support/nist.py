"""NIST's certified problems, from its own .dat files or from CSV files with a certified.json."""

import json
import re

import numpy as np
import pytest


def nist_problem(folder, kind, name):
    """The problem's definition and certified values, and its data as a table with named columns."""
    for path in folder.rglob("*"):
        if path.name.lower() in (f"{name}.dat".lower(), f"{name}.dat.txt".lower()):
            return from_dat(path.read_text(encoding="latin-1"))
    own = folder / f"nist-{kind}"
    if not (own / f"{name}.csv").exists():
        pytest.fail(f"{folder} has no {name}.dat: download it from NIST.", pytrace=False)
    table = np.genfromtxt(own / f"{name}.csv", delimiter=",", names=True)
    return json.loads((own / "certified.json").read_text())[name], table


def from_dat(text):
    # The heading says which lines hold the data, and the line before them names the columns.
    first, last = map(int, re.search(r"Data\s+\(lines\s+(\d+)\s+to\s+(\d+)\)", text).groups())
    lines = text.splitlines()
    names = re.search(r"^Data:\s+(y\s+x.*)", text, re.MULTILINE)[1].split()
    table = np.genfromtxt(lines[first - 1 : last], names=names)
    assert len(table) == last - first + 1, "the file is incomplete"
    rows = [line.replace("=", " ").split() for line in lines if re.match(r"\s*[Bb]\d+\s", line)]
    parameters, *starts, estimates, errors = map(list, zip(*rows, strict=True))

    def number_after(label):
        return re.search(rf"{label}:?\s+(\S+)", text)[1]

    problem = {
        "x": names[1:],
        "parameters": parameters,
        "estimates": estimates,
        "standard_errors": errors,
        "residual_sd": number_after(r"Residual\s+Standard Deviation"),
    }
    if starts:
        model = re.search(r"^\s*(?:y|log\[y\])\s*=(.*?)\+\s+e\s*$", text, re.MULTILINE | re.DOTALL)
        problem["formula"] = "".join(model[1].split()).replace("[", "(").replace("]", ")")
        problem["start1"], problem["start2"] = (list(map(float, start)) for start in starts)
        problem["rss"] = number_after("Residual Sum of Squares")
    else:
        problem["intercept"] = parameters[0] == "B0"
        problem["degree"] = int(parameters[-1][1:]) if len(problem["x"]) == 1 else 1
        problem["r_squared"] = number_after("R-Squared")
    return problem, table


def as_csv(table, path):
    np.savetxt(path, table, "%.17g", ",", header=",".join(table.dtype.names), comments="")
    return path
