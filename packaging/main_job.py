"""Curvefit's main job, done through an installed command. It is how each package is checked."""

import csv
import json
import re
import subprocess
import zipfile
from collections.abc import Callable
from pathlib import Path

Command = Callable[..., str]

# The residuals of the parabola are orthogonal to 1, x and x², so its fit is exactly 2, 3, 0.5.
PARABOLA = [(x, 2 + 3 * x + x * x / 2 + e / 100) for x, e in enumerate([1, -4, 6, -4, 1], 1)]
DOSES = [(2.0**k, 0.1 + 1.9 / (1 + (12 / 2.0**k) ** 1.5)) for k in range(-2, 10)]
# The first bytes of each kind of file. The exports themselves are listed by the program.
STARTS = {
    ".csv": b"\xef\xbb\xbf",
    ".xlsx": b"PK",
    ".json": b"{",
    ".c": b"/*",
    ".png": b"\x89PNG",
    ".svg": b"<?xml",
    ".pdf": b"%PDF",
}
# The data are made to give at least these tables, so that none can go missing unseen.
TABLES = (
    "coefficients statistics fitted curve left-out predictions unknowns standards limits "
    "found lookup by-curve qcs trend"
)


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
    """A short CSV with one unknown, a long one in a Windows encoding, two days, and a workbook."""
    import xlsxwriter

    lines = "".join(f"{x},{y}\n" for x, y in PARABOLA)
    (folder / "parabola.csv").write_text(f"conc,µV\n{lines},15.5\n", encoding="utf-8")
    (folder / "long.csv").write_text(f"conc,µV\n{lines * 20_000}", encoding="cp1252")
    kinds = [("Standard", x, y) for x, y in PARABOLA] + [("QC", 3, 15.5)]
    days = "".join(f"{day},{kind},{x},{y}\n" for day in "AB" for kind, x, y in kinds)
    (folder / "days.csv").write_text(f"day,Type,conc,signal\n{days}", encoding="utf-8")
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

    asked = "--x conc --y signal --group day --at 1:5:1 --control-lines"
    written = check_exports(curvefit, folder, "days", asked)
    asked = "--degree 2 --at 2.5 --standards chromatography --limits din --find slope:2"
    written |= check_exports(curvefit, folder, "parabola", asked)
    expect(near(coefficients("p.curvefit"), [2, 3, 0.5]), "a saved project")
    with (folder / "parabola" / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        curvatures = [float(row["b2"]) for row in csv.DictReader(file)]
    expect(near(curvatures, [0.5, 0.5]), "a batch")
    expect(zipfile.is_zipfile(folder / "parabola" / "summary.xlsx"), "the batch's workbook")
    missing = [name for name in TABLES.split() if f"copy-{name}.csv" not in written]
    expect(not missing, f"every table that the data call for; missing: {missing or 'none'}")


def check_exports(curvefit: Command, folder: Path, name: str, asked: str) -> set[str]:
    """Run a batch that asks for every export. Returns the names of the files that it wrote."""
    data, method = f"{name}.csv", folder / "all.curvefit-method"
    curvefit("fit", data, *asked.split(), "--save-method", method, "--save", "p.curvefit")
    (folder / "copy.csv").write_bytes((folder / data).read_bytes())

    def batch(items: list[str], *files: str) -> None:
        saved = json.loads(method.read_bytes()) | {"export": {"items": items}}
        method.write_text(json.dumps(saved), encoding="utf-8")
        curvefit("batch", method, *files, "--out", name)

    keys = []
    try:  # this may run where Curvefit cannot be imported, but its refusal lists the exports
        batch(["?"], data)
    except SystemExit as refusal:
        keys = re.findall(r"[\w-]+", str(refusal).partition("choose from")[2].replace(" and ", " "))
    expect("report" in keys, "the list of exports")
    batch(keys, data, "copy.csv")
    paths = sorted((folder / name).glob("copy-*"))
    for path in paths:
        expect(path.read_bytes().startswith(STARTS[path.suffix]), f"{name}/{path.name}")
    others = [key for key in keys if not key.endswith("-csv")]
    expect(sum(path.suffix != ".csv" for path in paths) == len(others), ", ".join(others))
    return {path.name for path in paths}
