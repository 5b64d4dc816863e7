"""Curvefit's main job, done through an installed command. It is how each package is checked."""

import csv
import json
import subprocess
import zipfile
from collections.abc import Callable
from pathlib import Path

Command = Callable[..., str]

# The residuals of the parabola are orthogonal to 1, x and x², so its fit is exactly 2, 3, 0.5.
PARABOLA = [(x, 2 + 3 * x + x * x / 2 + e / 100) for x, e in enumerate([1, -4, 6, -4, 1], 1)]
DOSES = [(2.0**k, 0.1 + 1.9 / (1 + (12 / 2.0**k) ** 1.5)) for k in range(-2, 10)]
TABLES = "coefficients statistics fitted curve left-out predictions unknowns standards limits"
# Each export's key, the ending of its file's name, and the file's first bytes.
EXPORTS = {
    **{f"{name}-csv": (f"-{name}.csv", b"\xef\xbb\xbf") for name in TABLES.split()},
    "workbook": ("-results.xlsx", b"PK"),
    "json": ("-results.json", b"{"),
    "values-json": ("-values.json", b"{"),
    "figure-png": ("-figure.png", b"\x89PNG"),
    "figure-svg": ("-figure.svg", b"<?xml"),
    "figure-pdf": ("-figure.pdf", b"%PDF"),
    "report": ("-report.pdf", b"%PDF"),
}


def expect(holds: object, what: str) -> None:
    if not holds:
        raise SystemExit(f"Wrong: {what}")
    print(f"ok: {what}", flush=True)


def near(found: list[float], right: list[float]) -> bool:
    return all(abs(a - b) < 1e-6 * abs(b) for a, b in zip(found, right, strict=True))


def command(program: Path, folder: Path, environment: dict[str, str]) -> Command:
    def run(*words: object) -> str:
        line = [str(word) for word in (program, *words)]
        done = subprocess.run(
            line, cwd=folder, env=environment, capture_output=True, encoding="utf-8", timeout=600
        )
        if done.returncode or done.stderr:
            raise SystemExit(f"{' '.join(line)} gave status {done.returncode}:\n{done.stderr}")
        return done.stdout

    return run


def write_data(folder: Path) -> None:
    """A short CSV with one unknown, a long one in a Windows encoding, and a workbook."""
    import xlsxwriter

    lines = "".join(f"{x},{y}\n" for x, y in PARABOLA)
    (folder / "parabola.csv").write_text(f"conc,µV\n{lines},15.5\n", encoding="utf-8")
    (folder / "long.csv").write_text(f"conc,µV\n{lines * 20_000}", encoding="cp1252")
    with xlsxwriter.Workbook(folder / "doses.xlsx") as book:
        page = book.add_worksheet()
        for row, cells in enumerate([("dose", "response"), *DOSES]):
            page.write_row(row, 0, cells)


def check_commands(curvefit: Command, folder: Path) -> None:
    def coefficients(*words: str) -> list[float]:
        fit = json.loads(curvefit("fit", *words, "--json"))["fits"][0]
        return [coefficient["value"] for coefficient in fit["coefficients"]]

    for name in ("parabola.csv", "long.csv"):
        expect(near(coefficients(name, "--degree", "2"), [2, 3, 0.5]), f"a polynomial from {name}")
    found = sorted(map(abs, coefficients("doses.xlsx", "--model", "4pl")))
    expect(near(found, [0.1, 1.5, 2, 12]), "a 4PL from a workbook")
    expect(len(coefficients("doses.xlsx", "--model", "spline")) > 3, "a spline, which needs scipy")

    method = folder / "all.curvefit-method"
    asked = "--degree 2 --at 2.5 --standards chromatography --limits din"
    curvefit("fit", "parabola.csv", *asked.split(), "--save-method", method, "--save", "p.curvefit")
    expect(near(coefficients("p.curvefit"), [2, 3, 0.5]), "a saved project")
    saved = json.loads(method.read_bytes()) | {"export": {"items": list(EXPORTS)}}
    method.write_text(json.dumps(saved), encoding="utf-8")
    (folder / "copy.csv").write_bytes((folder / "parabola.csv").read_bytes())
    curvefit("batch", method, "parabola.csv", "copy.csv", "--out", "out")
    with (folder / "out" / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        curvatures = [float(row["b2"]) for row in csv.DictReader(file)]
    expect(near(curvatures, [0.5, 0.5]), "a batch")
    expect(zipfile.is_zipfile(folder / "out" / "summary.xlsx"), "the batch's workbook")
    for name, (ending, start) in EXPORTS.items():
        expect((folder / "out" / f"copy{ending}").read_bytes().startswith(start), name)
