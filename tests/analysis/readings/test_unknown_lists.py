"""Pasted, loaded and offered unknowns. Nothing may be misread in silence."""

import contextlib
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from curvefit_app.analysis.outcome import analyse
from curvefit_app.analysis.readings.calibration import unknowns_of
from curvefit_app.analysis.readings.table_unknowns import unknown_row_count
from curvefit_app.analysis.readings.unknown_lists import (
    CurveNames,
    curve_names_of,
    unknowns_from_file,
    unknowns_from_text,
)
from curvefit_app.errors import CurvefitError
from curvefit_app.project.loading.opening import analysis_of
from curvefit_app.project.records import Unknown
from curvefit_app.tables.read import read_text
from curvefit_app.tables.reading import ReadOptions

A, B = Unknown("A", (0.75,)), Unknown("B", (0.8,))
PAIRS = Unknown("A", (0.75, 0.77)), Unknown("B", (0.8, 0.82))
DILUTED = Unknown("A", (0.75,), 10), Unknown("B", (0.8,), 5)


@pytest.fixture(params=["pasted", "loaded"])
def parse(request, tmp_path):
    def loaded(text, curves):
        (path := tmp_path / "unknowns.csv").write_text(text + "\n", encoding="utf-8")
        return unknowns_from_file(path, curves)

    read = loaded if request.param == "loaded" else unknowns_from_text
    return lambda text, *more, **options: read(text, CurveNames(*more, **options))


@pytest.mark.parametrize(
    ("text", "known"),
    [
        ("0.75", (Unknown("", (0.75,)),)),
        ("0,75\n0,8", (Unknown("", (0.75,)), Unknown("", (0.8,)))),
        ("A\t0.75\r\nB\t0.8", (A, B)),
        ("\ufeffA;0,75\nB;0,8", (A, B)),
        ("A, 0.75\nB, 0.8", (A, B)),
        ("A 0.75\nB 0.8", (A, B)),
        ("No,Sample,Signal\n1,A,0.75\n2,B,0.8", (A, B)),
        ("Sample,RT,abs,Weight (g)\nA,3.1,0.75,2.5\nB,3.2,0.8,2.4", (A, B)),
        ("A,0.75,0.77\nB,0.8,0.82", PAIRS),
        ("A,0.75\nB,0.8\nA,0.77\nB,0.82", PAIRS),
        ("Name,OD 1,OD 2,Mean,CV\nA,0.75,0.77,0.76,1.9\nB,0.8,0.82,0.81,1.7", PAIRS),
        ("Sample\tabs\t\nA\t0.75\t0.77\nB\t0.8\t0.82", PAIRS),
        ("A,0.75,1:10\nB,0.8,1:5", DILUTED),
        ("Sample,abs,Dilution (fold)\nA,0.75,10\nB,0.8,5", DILUTED),
        ("Sample Dilution abs\nA 10 0.75\nB 5 0.8", DILUTED),
        ("Probe;Wert;Verdünnungsfaktor\nA;0,75;10x\nB;0,8;5x", DILUTED),
        ("Sample,Reading,Dil. factor\nA,0.75,1/10\nB,0.8,5-fold", DILUTED),
        ("Sample,abs,DF\nA,0.75,1:1.000\nB,0.8,", (Unknown("A", (0.75,), 1000), B)),
        ("Sample,Reading,Weight\nA,0.75,1.67\nB,0.8,", (Unknown("A", (0.75,), 1, 1.67), B)),
        ("1,0.75\n2,0.8", (Unknown("1", (0.75,)), Unknown("2", (0.8,)))),
        ("A,OVER\nB,0.8", (Unknown("A", marks=("OVER",)), B)),
        ("A,0.75,>3.5\nB,0.8,0.82", (Unknown("A", (0.75,), marks=(">3.5",)), PAIRS[1])),
        ("Operator,abs\nA,0.75\nA,0.8", (A, Unknown("A", (0.8,)))),
        ("Run 7; lead\n\nSample,abs\nA,0.75\n,\nB,0.8\nMean,0.775", (A, B)),
        ("Run 7,\nTube,Signal\nA,0.75\nB,0.8", (A, B)),
        ("User,Ann\nWavelength:,450\nSample,abs\nA,0.75\nSample,abs\nB,0.8", (A, B)),
        ("sep=;\n# from the reader\nSample;abs\n-----\nA;0,75\nB;0,8", (A, B)),
        ("Sample,RT (min),abs (AU)\nA,3.1,0.75\nB,3.2,0.8", (A, B)),
        ("Sample,abs,Weight\n,AU,g\nA,0.75,2.5\nB,0.8,2.4", (A, B)),
        ("Sample,abs\n1.1,0.75\n1.10,0.8", (Unknown("1.1", (0.75,)), Unknown("1.10", (0.8,)))),
        ("Sample,abs\nA; new,0.75\nB,0.8", (Unknown("A; new", (0.75,)), B)),
        ("Sample,abs\nA,0.75\nB,0.8\nTotal,1.55", (A, B)),
        ("Sample,abs\nA,0.75\nB,0.8\nTotal,1.6", (A, B, Unknown("Total", (1.6,)))),
        ("Sample,abs\nA,failed\nB,0.8", (Unknown("A", marks=("failed",)), B)),
        ("Sample 3 0.75\n0.8", (Unknown("Sample 3", (0.75,)), Unknown("", (0.8,)))),
        ("12.0 12.5", (Unknown("", (12, 12.5)),)),
        ("0,75, 0,77", (Unknown("", (0.75, 0.77)),)),
        ("A\t0.75; 0.77\nB\t0.8 0.82", PAIRS),
    ],
)
def test_lists_as_people_write_them(parse, text, known):
    assert parse(text, ["abs"]) == known


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A,0.75,10\nB,0.8,5", "replicates"),
        ("A,0.75,1\nB,0.8,1", "replicates"),
        ("A,1523,10\nB,1890,5", "replicates"),
        ("101,0.75\n107,0.8", "replicates"),
        ("Sample,A260,A280\nA,0.75,0.7\nB,0.8,0.7", "A260 and A280"),
        ("x,y\n0.5,0.75\n0.7,0.8", "x and y"),
        ("Sample,Volume,Mean\nA,0.5,0.75\nB,0.5,0.8", "Volume and Mean"),
        ("A\t1,234\nB\t2,345", "could be|decimal mark"),
        ("Sample,abs,Dilution\nA,0.75,ten\nB,0.8,5", "dilution of A"),
        ("Sample,abs,Dilution\nA,0.75,0\nB,0.8,5", "dilution of A"),
        ("Sample,abs,Dilution\nA,0.75,2:5\nB,0.8,5", "dilution of A"),
        ("Sample,abs,Dilution\nA,0.75,50%\nB,0.8,20%", "dilution of A"),
        ("Sample,abs,DF\nA,0.75,50%\nB,0.8,20%", "dilution of A"),
        ("Sample,abs,Dilution\nA,0.75,5 mL\nB,0.8,2 mL", "dilution of A"),
        ("Sample,abs,DF (%)\nA,0.75,50\nB,0.8,20", "what dilution"),
        ("Sample,abs,Dilution (%)\nA,0.75,50\nB,0.8,20", "what dilution"),
        ("Sample,abs,Dilution (mL)\nA,0.75,50\nB,0.8,20", "what dilution"),
        ("Sample,abs,Dilution 1,Dilution 2\nA,0.75,2,5\nB,0.8,5,5", "what dilution"),
        ("Sample,abs,Weight\nA,0.75,-1\nB,0.8,5", "weight of A"),
        ("Sample,abs,Dilution\n,AU,%\nA,0.75,50\nB,0.8,20", "what dilution"),
        ("Sample,abs (450),abs (570)\nA,0.75,0.7\nB,0.8,0.7", "not clear which"),
        ("A,0.75\nSample,abs\nB,0.8", "Line 1 could be a sample"),
        ("Sample,abs\nA,0.75\n\nName,Reading\nB,0.8", "Lines 1 and 4"),
    ],
)
def test_what_could_be_misread_is_refused(parse, text, cause):
    with pytest.raises(CurvefitError, match=cause):
        parse(text, ["abs"])


def test_the_datas_decimal_comma_settles_a_doubt(parse):
    assert [u.readings for u in parse("A\t1,234\nB\t2,345", decimal=",")] == [(1.234,), (2.345,)]


def test_separate_curves_are_not_averaged(parse):
    text, y = "Sample,Cu,Zn\nA,0.75,0.77\nB,0.8,0.82", ["Cu", "Zn"]
    assert parse(text, y, replicates=True) == PAIRS
    with pytest.raises(CurvefitError, match="separate curves"):
        parse(text, y)


def test_a_workbook_loads(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Run 7"], [], ["Sample", "abs", "Dilution"], ["A", 0.75, 10], ["B", 0.8, 5]):
        book.active.append(row)
    book.save(path := tmp_path / "unknowns.xlsx")
    assert unknowns_from_file(path, CurveNames()) == DILUTED


SAMPLES = st.dictionaries(
    st.from_regex(r"(River|QC|µ-[a-z]) [A-Z0-9]{1,3}", fullmatch=True),
    st.tuples(st.integers(-(10**6), 10**7), st.integers(-(10**6), 10**7), st.integers(1, 2000)),
    min_size=1,
    max_size=6,
)


@settings(max_examples=100)
@given(
    SAMPLES,
    st.sampled_from([("\t", "."), ("\t", ","), (";", ","), (",", "."), (", ", ".")]),
    st.sampled_from(["{}", "1:{}", "1/{}", "{}x"]),
    st.permutations(range(4)),
)
def test_a_headed_list_comes_back_in_any_dialect(samples, marks, style, order):
    rows = [["Sample", "Reading 1", "Reading 2", "Dilution"]]
    for name, (*readings, factor) in samples.items():
        numbers = [f"{r / 10**4:.4f}".replace(".", marks[1]) for r in readings]
        rows.append([name, *numbers, style.format(factor)])
    found = unknowns_from_text(
        "\n".join(marks[0].join(row[i] for i in order) for row in rows), CurveNames()
    )
    assert [(u.name, sorted(u.readings), u.dilution) for u in found] == [
        (name, sorted([a / 10**4, b / 10**4]), factor) for name, (a, b, factor) in samples.items()
    ]


PIECES = [
    *"\t\n\n;,. \"'-:/x\0",
    "A",
    "1",
    "10",
    "0.75",
    "1e999",
    "Sample",
    "Dilution",
    "w",
    "OVER",
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join))
def test_any_text_gives_sound_unknowns_or_a_sentence(text):
    with contextlib.suppress(CurvefitError):
        for u in unknowns_from_text(text, CurveNames()):
            assert np.isfinite(u.readings).all() and u.dilution > 0 and (u.weight or 1) > 0


def samples_or_refusal(read, source):
    try:
        return read(source, CurveNames(["abs"]))
    except CurvefitError as error:
        return str(error)


CELLS = st.sampled_from(["A", "µ 1", "4D5", "1.10", "007", "0.75", "0,8", "12", "1:10", "OVER", ""])
HEADINGS = st.sampled_from(["Sample", "abs", "Reading 2", "Dilution", "Weight", "Run 7", ""])
LISTS = st.builds(
    list.__add__,
    st.lists(st.lists(HEADINGS, min_size=1, max_size=3), max_size=2),
    st.lists(st.lists(CELLS, min_size=1, max_size=3), min_size=1, max_size=5),
)


@settings(max_examples=150)
@given(
    LISTS,
    st.sampled_from("\t;, "),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_list_gives_the_same_samples_pasted_or_loaded(
    tmp_path_factory, rows, delimiter, line_end, encoding
):
    text = "".join(delimiter.join(row) + line_end for row in rows)
    (path := tmp_path_factory.getbasetemp() / "list.txt").write_bytes(text.encode(encoding))
    assert samples_or_refusal(unknowns_from_file, path) == samples_or_refusal(
        unknowns_from_text, text
    )


@settings(max_examples=40)
@given(LISTS)
def test_a_workbook_gives_the_same_samples_as_its_cells_pasted(tmp_path_factory, rows):
    book = openpyxl.Workbook()
    for row in (rows := [["Sample", "abs"], ["first", "0.5"], *rows[-2:]]):
        book.active.append([float(c) if c in ("0.5", "0.75", "12") else c or None for c in row])
    book.save(path := tmp_path_factory.getbasetemp() / "list.xlsx")
    text = "\n".join(map("\t".join, rows))
    assert samples_or_refusal(unknowns_from_file, path) == samples_or_refusal(
        unknowns_from_text, text
    )


def test_a_workbooks_number_is_not_taken_for_thousands_beside_typed_decimal_commas(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Sample", "abs"], ["A", 1.234], ["B", "0,8"]):
        book.active.append(row)
    book.save(path := tmp_path / "unknowns.xlsx")
    plain = unknowns_from_text("Sample\tabs\nA\t1.234\nB\t0.8", CurveNames())
    assert samples_or_refusal(unknowns_from_file, path) == samples_or_refusal(lambda *_: plain, "")


def opened(header, standards, unknowns, **chosen):
    lines = [header, *(standards.format(x=x, y=2 * x) for x in range(1, 7)), *unknowns]
    analysis = analysis_of(read_text("\n".join(lines)), "run.csv", ReadOptions())
    return analysis.with_settings(**{"x": ("conc",), "y": ("abs",), **chosen})


def offered(analysis):
    """Each offered unknown's name and value."""
    outcome = analyse(analysis.with_settings(from_rows=True))
    found = [unknowns_of(outcome, result) for result in outcome.results]
    return [(u.name, x) for each in found for u, x in zip(each.samples, each.x, strict=True)]


def test_rows_with_no_x_are_offered_with_names_and_dilutions():
    rows = ["7,A,,4,1:10", "8,A,,6,1:10", "9,B,,8,", "10,,,3,2", "11,C,,,"]
    analysis = opened("No,Sample,conc,abs,Dilution", "{x},Std,{x},{y},1", rows)
    assert unknown_row_count(analyse(analysis)) == 4
    assert offered(analysis) == [("A", approx(25)), ("B", approx(4)), ("Row 10", approx(3))]


def test_rows_that_only_share_a_unit_are_not_averaged():
    analysis = opened("conc,abs,Unit", "{x},{y},ppm", [",4,ppm", ",8,ppm"])
    assert [x for _, x in offered(analysis)] == approx([2, 4])


def test_an_unreadable_dilution_gives_no_value():
    rows = ["A,,4,ten", "B,,8,2"]
    (name, x), rest = offered(opened("Sample,conc,abs,Dilution", "S,{x},{y},1", rows))
    assert "ten" in name and np.isnan(x) and rest == ("B", approx(8))
    for header in ("Dil 1,Dil 2", "Dilution (%),RT"):
        analysis = opened(f"Sample,conc,abs,{header}", "S,{x},{y},1,1", ["A,,4,2,5"])
        assert np.isnan(offered(analysis)[0][1])


@pytest.mark.parametrize(
    ("heading", "cell", "value"),
    [
        ("DF", "10x", 20),
        ("Factor", "10 fold", 20),
        ("Dilution (1 in)", "10", 20),
        ("DF (x)", "10", 20),
        ("DF", "50%", np.nan),
        ("DF (%)", "50", np.nan),
    ],
)
def test_a_dilution_with_a_unit_is_applied_or_gives_no_value(heading, cell, value):
    rows = [f"{name},,4,{cell}" for name in "AB"]
    analysis = opened(f"Sample,conc,abs,{heading}", "S,{x},{y},", rows)
    assert [x for _, x in offered(analysis)] == approx([value] * 2, nan_ok=True)


def test_each_curve_reads_only_its_own_rows():
    analysis = opened("conc,abs,other", "{x},{y},{x}", [",4,5"], y=("abs", "other"))
    assert [x for _, x in offered(analysis)] == approx([2, 5])
    analysis = opened("conc,abs,other", "{x},{y},{y}", [",4,5"], y=("abs", "other"))
    assert [x for _, x in offered(analysis.with_settings(replicate_columns=True))] == approx([2.25])


def listed(analysis, text):
    """Each curve's values for a pasted list."""
    outcome = analyse(
        replace(analysis, unknowns=unknowns_from_text(text, curve_names_of(analysis)))
    )
    return {r.curve.label: unknowns_of(outcome, r).x.tolist() for r in outcome.results}


@pytest.fixture
def metals():
    """abs is 2x for lead and 4x for cadmium, and other is x for both."""
    cadmium = [f"Cd,{x},{4 * x},{x}" for x in range(1, 7)]
    return opened("metal,conc,abs,other", "Pb,{x},{y},{x}", cadmium, group="metal")


@pytest.mark.parametrize("heading", ["metal", "METAL", "Element"])
def test_a_list_that_names_groups_is_read_off_their_own_curves(metals, heading):
    text = f"{heading},Sample,abs\nPb,A,4\ncd,A,20\nPb,A,8"
    assert listed(metals, text) == {"Cd": approx([5]), "Pb": approx([3])}


@pytest.mark.parametrize("cell", ["Zn", ""])
def test_a_group_that_has_no_curve_is_refused(metals, cell):
    with pytest.raises(CurvefitError, match="the groups are Cd and Pb"):
        listed(metals, f"metal,Sample,abs\nPb,A,4\n{cell},B,20")


def test_readings_headed_by_one_curve_are_read_off_that_alone(metals):
    assert listed(metals, "Sample,Reading\nA,4") == {"Cd": approx([1]), "Pb": approx([2])}
    assert listed(metals, "Sample,Pb\nA,4") == {"Cd": [], "Pb": approx([2])}
    assert listed(metals.with_settings(y=("abs", "other")), "metal,other\nPb,4") == {
        "abs, Cd": [],
        "other, Cd": [],
        "abs, Pb": [],
        "other, Pb": approx([4]),
    }


@pytest.mark.parametrize(
    "text",
    [
        "Sample,Reading\nA,0.75 AU\nB,0.5 AU",
        "A,0.75 AU\nB,0.5AU",
        "A\t0,75 AU\nB\t0,5",
        "A 0.75 AU\nB 0.5 AU",
        "0.75 AU\n0.5 AU",
        "Reading\n0.75 AU\n0.5 AU",
    ],
)
def test_a_reading_may_have_its_unit(text):
    found = unknowns_from_text(text, CurveNames(("abs",)))
    assert [(u.readings, u.marks) for u in found] == [((0.75,), ()), ((0.5,), ())]


def test_readings_in_two_units_are_refused():
    with pytest.raises(CurvefitError, match="AU and mAU"):
        unknowns_from_text("A,0.75 AU\nB,500 mAU", CurveNames(("abs",)))
