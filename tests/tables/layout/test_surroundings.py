"""What instruments write around a table and inside its cells, one small file for each."""

import pytest

from curvefit_app.tables.guess import guess_axes

A, B = [1, 2, 3], [2.5, 3.5, 5.5]
THREE = "1,2.5,7\n2,3.5,4\n3,5.5,9\n"
FOUR = "1,2.5,7,0.5\n2,3.5,4,0.25\n3,5.5,9,0.75\n"
X, Y = [400 + i / 2 for i in range(14)], [i % 5 + 0.25 for i in range(14)]
SCAN = "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True))

NAMES = {
    "setting above a marker": ("Top,9.1\nLowest,-8.2\nXYDATA\n" + THREE, None),
    "words above a marker": ("Date,today\nFile,run.001\nStartOfData\n" + THREE, None),
    "settings directly above": ("Gain,5\nMode,Abs\n" + THREE, None),
    "settings with units": ("Gain,5,dB\nRate,10,Hz\n\n" + THREE, None),
    "comment that is a setting": ("#SPECTRUM   : starts here\n1, 2.5\n2, 3.5\n", None),
    "settings that look like units": ("Capacity,100\nCount,3\na,b,c\n" + THREE, "a b c"),
    "spaced names over commas": ('0,2,1\n3\n"f  re  im  err"\n' + FOUR, "f re im err"),
    "tag before the names": ("#L a b c d\n" + FOUR.replace(",", " "), "a b c d"),
    "a mark before each name": ("#a,#b,#c\n" + THREE, "a b c"),
    "names on two lines": ("Time,Net,Oven\n,Mass,Heat\n" + THREE, "Time Mass Heat"),
}


@pytest.mark.parametrize(("text", "names"), NAMES.values(), ids=NAMES)
def test_names_come_only_from_a_header(text, names, read, cells):
    columns = cells(read(text))
    assert next(iter(columns.values()))[:2] == [1, 2]
    assert list(columns) == (
        names.split() if names else [f"Column {n + 1}" for n in range(len(columns))]
    )


STRAYS = {
    "pair below a blank": SCAN + "\n402,4.25\n",
    "pair below a marker": SCAN + "END\n900,1.5\n7,3.5\n",
    "count below": SCAN + "14\n",
    "wider line below": SCAN + "1,2,3,4,5\n",
    "pairs above a blank": "1024,1\n300,800\n\n" + SCAN,
    "settings against the first rows": "".join(
        f"{note},{line}\n"
        for note, line in zip(
            ["Length,14,points", "Step,0.5,s", *[",,"] * 12], SCAN.split(), strict=True
        )
    ),
    "whole lines in quotes": "".join(f'"{line}"\n' for line in SCAN.split()),
    "semicolons after whole lines": SCAN.replace("\n", ";;\n"),
    "step titles in the margin": "".join(
        f"{'2) Heating' + chr(10) if at == 6 else ''},{line}\n"
        for at, line in enumerate(SCAN.split())
    ),
    "a title over each repeated header": "t,f\n"
    + SCAN.replace("403.0,", "Acquisition,,Time:,9.5\nt,f\n403.0,"),
}


@pytest.mark.parametrize("text", STRAYS.values(), ids=STRAYS)
def test_only_the_scan_is_read(text, read, cells):
    assert list(cells(read(text)).values()) == [X, Y]


@pytest.mark.parametrize(("tail", "x"), [("\n407,1\n", 407), ("\n410,1\n", 410), ("2,1\n", 2)])
def test_a_last_row_stays_if_it_is_in_step_or_not_set_apart(tail, x, read, cells):
    assert cells(read(SCAN + tail))["Column 1"] == [*X, x]


COUNTS = [90 + i * 7 % 11 for i in range(20)]
CELLS = {
    "bare counts between sections": (
        "$DATA:\n0 19\n" + "".join(f"{n}\n" for n in COUNTS) + "$ROI:\n1\n10 20\n",
        {"Column 1": COUNTS},
    ),
    "a minus in the only space": (
        "a b\n1.0E+00-2.5E-01\n2.0E+00 3.5E-01\n3.0E+00-5.0E-01\n",
        {"a": A, "b": [-0.25, 0.35, -0.5]},
    ),
    "padded signs and units": (
        "s,m\nST,+   2.5  g\nST,-   3.5  g\n",
        {"s": ["ST", "ST"], "m (g)": [2.5, -3.5]},
    ),
    "plus or minus": ("x,y\n1,2.5 ± 0.1\n2,3.5±0.2\n3,5.5 +/- 1\n", {"x": A, "y": B}),
    "days of a month": ("d,y\n1-Mar,1\n2-Mar,2\n", {"d": ["1-Mar", "2-Mar"], "y": [1, 2]}),
    "dilutions": ("d,y\n1:20,1\n1:80,2\n", {"d": ["1:20", "1:80"], "y": [1, 2]}),
    "packed dates": ("date,y\n19700131,1\n19700201,2\n", {"date": [2592000, 2678400], "y": [1, 2]}),
    "numbers like them": (
        "id,y\n19700131,1\n19700201,2\n",
        {"id": [19700131, 19700201], "y": [1, 2]},
    ),
    "months": ("m,y\nJan-70,1\nFeb-70,2\n", {"m": [0, 2678400], "y": [1, 2]}),
    "Japanese and lettered clocks": (
        "t,y\n1970/01/01 午後 1:00:00,1\n1970/01/01 14h00min30s,2\n",
        {"t": [46800, 50430], "y": [1, 2]},
    ),
    "spaces and decimal commas": (
        "1 200,5\n2 400,5\n3 610,5\n",
        {"Column 1": A, "Column 2": [200.5, 400.5, 610.5]},
    ),
    "labels of one or two words": (
        "s x y\nBlank 1 2.5\nStd 1 2 3.5\nStd 2 3 5.5\n",
        {"s": ["Blank", "Std 1", "Std 2"], "x": A, "y": B},
    ),
    "unknowns below a blank": (
        "s,x,y\nS1,1,2.5\nS2,2,3.5\nS3,3,5.5\n\nU1,,4\n",
        {"s": ["S1", "S2", "S3", "U1"], "x": [*A, None], "y": [*B, 4]},
    ),
    "four standards written across": (
        "conc,1,2,4,8\nabs,0.1,0.3,0.5,0.8\n",
        {"conc": [1, 2, 4, 8], "abs": [0.1, 0.3, 0.5, 0.8]},
    ),
    "settings to the left": (
        "Operator,AB,,x,y\nGain,3,,1,2.1\nTemp,25,,2,3.9\n,,,3,6.2\n,,,4,8.1\n,,,5,9.9\n",
        {"x": [1, 2, 3, 4, 5], "y": [2.1, 3.9, 6.2, 8.1, 9.9]},
    ),
    "kinetics written across": (
        "Time,0,1,2,4,8\n" + "".join(f"A{w},{w},3,4,5,9\n" for w in (1, 2, 3)),
        {"Time": [0, 1, 2, 4, 8]} | {f"A{w}": [w, 3, 4, 5, 9] for w in (1, 2, 3)},
    ),
}


@pytest.mark.parametrize(("text", "expected"), CELLS.values(), ids=CELLS)
def test_cells(text, expected, read, cells):
    reading = read(text)
    assert cells(reading) == expected
    assert not reading.doubts


@pytest.mark.parametrize(
    "text",
    [
        "f,y\n100,1\n1k,2\n10k,3\n",
        "f,y\n100u,1\n500u,2\n2m,3\n",
        "f,y\n04.03.23 10:00,20,5\n04.03.23 11:00,21,0\n14.03.23 12:00,21,5\n",
        "f,y\n1,20,25\n2,21,05\n3,21,50\n",
    ],
)
def test_prefixes_and_split_decimals_are_in_doubt(text, read):
    assert "f" in read(text).doubts[0].columns


@pytest.mark.parametrize(
    ("text", "axes"), [("x,y\n1,\n2,\n4,\n", ("x", "y")), ("m,note\n5,\n2,\n4,\n", (None, "m"))]
)
def test_missing_readings_do_not_make_x_the_reading(text, axes, read):
    assert guess_axes(read(text).table) == axes
