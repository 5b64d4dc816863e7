"""One small file for each way in which a table can be laid out."""

import pytest

X, Y = [1, 2, 3, 4], [2.5, 4.25, 6.5, 8.75]
XY = {"x": X, "y": Y}
BARE = {"Column 1": X, "Column 2": Y}
DATA = "1,2.5\n2,4.25\n3,6.5\n4,8.75\n"
CSV = "x,y\n" + DATA
SPACED = DATA.replace(",", " ")
SETTINGS = "".join(f"Setting {chr(65 + i)},{i % 7}\n" for i in range(26))

SAME_TABLE = {
    "semicolons": CSV.replace(",", ";"),
    "decimal commas": CSV.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CSV.replace(",", "\t").replace(".", ","),
    "spaces and decimal commas": CSV.replace(",", "   ").replace(".", ","),
    "tabs and spaces mixed": "x y\n1 2.5\n2\t4.25\n3 \t6.5\n4  8.75\n",
    "quoted decimal commas": 'x,y\n1,"2,5"\n2,"4,25"\n3,"6,5"\n4,"8,75"\n',
    "padding": CSV.replace(",", " ,  "),
    "leading delimiter": "\t" + CSV.replace(",", "\t").replace("\n", "\n\t"),
    "trailing delimiter": CSV.replace("\n", ",\n"),
    "trailing delimiter in the data only": "x,y\n" + DATA.replace("\n", ",\n"),
    "leading delimiter in the data only": "x\ty\n\t1\t2.5\n\t2\t4.25\n\t3\t6.5\n\t4\t8.75\n",
    "tabs that line things up": "x\ty\n" + DATA.replace(",", "\t\t"),
    "CR": CSV.replace("\n", "\r"),
    "CR CR LF": CSV.replace("\n", "\r\r\n"),
    "double spacing": CSV.replace("\n", "\n\n"),
    "no last line end": CSV.rstrip(),
    "end-of-file mark and padding": CSV + "\x1a",
    "sep line": "sep=~\n" + CSV.replace(",", "~"),
    "Markdown": "| x | y |\n|---|--:|\n"
    + "".join(f"| {x} | {y} |\n" for x, y in zip(X, Y, strict=True)),
    "code fence": f"```csv\n{CSV}```\n",
    "title": "Calibration of 3 March, run 2\n\n" + CSV,
    "padded title": "Calibration,\n,\n" + CSV + ",\n,\n",
    "settings above": SETTINGS + CSV,
    "settings below": CSV + "\n" + SETTINGS,
    "text settings directly above": "Operator,Ann\nMethod,UV\n" + CSV,
    "numbers above": "0,10\n" + CSV,
    "numbers in another dialect above": "Range 1 10\nGain 2 4\nSlit 1 2\nA 3 4\nB 5 6\n" + CSV,
    "numbers below": CSV + "\nPeaks\n2,4.25\n",
    "footer directly below": CSV + "Points,400\nEnd of file\n",
    "commented header": "# made today\n# x,y\n" + DATA,
    "commented header with spaces": "# x y\n" + SPACED,
    "commented header in another dialect": "# x y\n" + DATA,
    "percent comment": "% x y\n" + SPACED,
    "ruled header": "x    y\n---- ----\n" + SPACED,
    "blank after the header": "x,y\n\n" + DATA,
    "empty rows": "x,y\n1,2.5\n\n2,4.25\n,\n3,6.5\n   \n4,8.75\n",
    "comment among the data": "x,y\n1,2.5\n2,4.25\n# lamp changed\n3,6.5\n4,8.75\n",
    "repeated header": "x,y\n1,2.5\n2,4.25\nx,y\n3,6.5\n4,8.75\n",
    "repeated header after a page break": "x,y\n1,2.5\n2,4.25\n\nx,y\n3,6.5\n4,8.75\n",
    "total": CSV + "Total,22\n",
    "statistics": CSV + "\nMean,5.5\nSD,2.7\nn,4\n",
    "unlabelled sum": CSV + ",22\n",
    "sum in another language": CSV + "Yhteensä,22\n",
    "notes beside": "x,y,,\n1,2.5,,slope,2.1\n2,4.25,,checked\n3,6.5\n4,8.75\n",
    "away from the corner": ",,\n,,Run 1\n,,x,y\n"
    + "".join(f",,{x},{y}\n" for x, y in zip(X, Y, strict=True)),
    "group names above": "Standards,Reading\n" + CSV,
    "smaller table first": "a,b\n7,8\n9,10\n\n" + CSV,
    "smaller table directly after": CSV + "a,b\n7,8\n9,10\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_same_table_however_it_is_saved(text, read, cells):
    reading = read(text)
    assert cells(reading) == XY
    assert not reading.doubts
    assert (
        cells(read(text, **{k: getattr(reading.used, k) for k in reading.used.__struct_fields__}))
        == XY
    )


NO_HEADER = {
    "bare": DATA,
    "title": "Spectrum\n" + DATA,
    "prose above spaces": "Measured on the old bench today\n" + SPACED,
    "count above": "400\n" + SPACED,
    "settings directly above": SETTINGS + DATA,
    "marker": "Mode,Abs\nPoints,4\n[Data]\n" + DATA + "[End]\n",
    "range above a marker": "1,4\nBEGIN\n" + DATA,
    "settings and a blank": "User,Ann\nMode,Abs\n\n" + DATA,
    "wider numbers above": "4 1 0 0\n" + SPACED,
}


@pytest.mark.parametrize("text", NO_HEADER.values(), ids=NO_HEADER)
def test_no_header(text, read, cells):
    assert cells(read(text)) == BARE


OTHER = {
    "units row": ("Time,Mass\ns,[mg]\n" + DATA, {"Time (s)": X, "Mass (mg)": Y}),
    "units in spaced names": ("Time (s) Mass (mg)\n" + SPACED, {"Time (s)": X, "Mass (mg)": Y}),
    "names of two words": (
        "Run time   Net mass\n     1.0       2.50\n     2.0       4.25\n",
        {"Run time": [1, 2], "Net mass": [2.5, 4.25]},
    ),
    "blank and repeated names": (
        ",a,a\n1,2,3\n4,5,7\n",
        {"Column 1": [1, 4], "a": [2, 5], "a (2)": [3, 7]},
    ),
    "narrow header": (
        "a\tb\n1\t2\t3\n4\t5\t7\n",
        {"a": [1, 4], "b": [2, 5], "Column 3": [3, 7]},
    ),
    "row names as R writes them": (
        '"x" "y"\n"1" 5 2.5\n"2" 7 3.5\n',
        {"Column 1": [1, 2], "x": [5, 7], "y": [2.5, 3.5]},
    ),
    "counter named #": ("#,x\n1,5.5\n2,7.5\n", {"#": [1, 2], "x": [5.5, 7.5]}),
    "wavelengths as names": (
        "Time,260,280\n0,0.1,0.2\n1,0.3,0.4\n2,0.5,0.7\n",
        {"Time": [0, 1, 2], "260": [0.1, 0.3, 0.5], "280": [0.2, 0.4, 0.7]},
    ),
    "wavelengths over samples": (
        "Sample,260,280\nA,0.1,0.2\nB,0.3,0.4\nC,0.5,0.7\n",
        {"Sample": ["A", "B", "C"], "260": [0.1, 0.3, 0.5], "280": [0.2, 0.4, 0.7]},
    ),
    "wavelengths with units": (
        "260 nm,280 nm\n0.1,0.2\n0.3,0.4\n",
        {"260 nm": [0.1, 0.3], "280 nm": [0.2, 0.4]},
    ),
    "series of unequal length": (
        "x,y,u,v\n1,2,1,5\n2,4,2,6\n,,3,7\n,,4,8\n,,5,9\n",
        {
            "x": [1, 2, None, None, None],
            "y": [2, 4, None, None, None],
            "u": [1, 2, 3, 4, 5],
            "v": [5, 6, 7, 8, 9],
        },
    ),
    "gaps in most rows": (
        "x,y\n1,\n,4\n3,6\n4,\n,10\n6,n/a\n",
        {"x": [1, None, 3, 4, None, 6], "y": [None, 4, 6, None, 10, "n/a"]},
    ),
    "bad cells in the first and last rows": (
        "x,y\n1,oops\n2,4\n3,6\n4,8\nlost,10\n",
        {"x": [1, 2, 3, 4, "lost"], "y": ["oops", 4, 6, 8, 10]},
    ),
    "bad x in the first row": (
        "x,y\nabout 1,200\n2,4\n3,3\n4,2\n",
        {"x": ["about 1", 2, 3, 4], "y": [200, 4, 3, 2]},
    ),
    "bad x in the second row": (
        "x,y\n1,2000\nsee note,400\n3,3\n4,2\n5,1\n",
        {"x": [1, "see note", 3, 4, 5], "y": [2000, 400, 3, 2, 1]},
    ),
    "bad first row with no header": (
        "1,OVRFLW\n2,4\n3,6\n",
        {"Column 1": [1, 2, 3], "Column 2": ["OVRFLW", 4, 6]},
    ),
    "rows with no good cell": (
        "x,y\nn/a,n/a\n1,2\nERR,ERR\n3,6\n#DIV/0!,<LOD\n",
        {"x": ["n/a", 1, "ERR", 3, "#DIV/0!"], "y": ["n/a", 2, "ERR", 6, "<LOD"]},
    ),
    "mostly bad readings": (
        "x,y\n1,2\n2,4\n3,saturated\n4,saturated\n5,saturated\n",
        {"x": [1, 2, 3, 4, 5], "y": [2, 4, "saturated", "saturated", "saturated"]},
    ),
    "stray word": (
        "x,y\n1,2\npaused\n2,4\n3,6\n4,8\n",
        {"x": [1, "paused", 2, 3, 4], "y": [2, None, 4, 6, 8]},
    ),
    "stray words": (
        "x,y\n1,2\n2,4\npump,stopped\n3,6\n4,8\n",
        {"x": [1, 2, "pump", 3, 4], "y": [2, 4, "stopped", 6, 8]},
    ),
    "one column": ("mass\n1.5\n2.5\nspilt\n2\n", {"mass": [1.5, 2.5, "spilt", 2]}),
    "one column of decimal commas": ("mass\n1,5\n2,05\n3\n", {"mass": [1.5, 2.05, 3]}),
    "whole numbers under a title": (
        "Counts\n1,15\n2,27\n3,31\n",
        {"Column 1": [1, 2, 3], "Column 2": [15, 27, 31]},
    ),
    "one row": ("x,y\n1,2\n", {"x": [1], "y": [2]}),
    "groups first": (
        "g,x,y\nTotal,1,2\nTotal,2,4\nBlank,1,1\nBlank,2,3\n7,1,5\n",
        {
            "g": ["Total", "Total", "Blank", "Blank", "7"],
            "x": [1, 2, 1, 2, 1],
            "y": [2, 4, 1, 3, 5],
        },
    ),
    "a group named Total last": (
        "g,x,y\nFree,1,2\nFree,2,4\nTotal,1,1\nTotal,2,3\n",
        {"g": ["Free", "Free", "Total", "Total"], "x": [1, 2, 1, 2], "y": [2, 4, 1, 3]},
    ),
    "total under labels": (
        "s,x,y\nA,1,2\nB,2,4\nTotal,3,6\n",
        {"s": ["A", "B"], "x": [1, 2], "y": [2, 4]},
    ),
    "a mean for each group": (
        "s,x,y\nA,1,2\nA,2,4\nMean,1.5,3\nB,3,7\nB,5,9\nMean,4,8\n",
        {"s": ["A", "A", "B", "B"], "x": [1, 2, 3, 5], "y": [2, 4, 7, 9]},
    ),
    "samples and one value": (
        "Dilution,1\nSample,Abs\nS1,0.5\nS2,broken\nS3,0.7\nS4,0.9\n",
        {"Sample": ["S1", "S2", "S3", "S4"], "Abs": [0.5, "broken", 0.7, 0.9]},
    ),
    "names among concentrations": (
        "conc,abs\nBlank,0.01\n1,0.1\n2,0.2\n4,0.4\nUnknown,0.3\n",
        {"conc": ["Blank", 1, 2, 4, "Unknown"], "abs": [0.01, 0.1, 0.2, 0.4, 0.3]},
    ),
    "truth values": ("x,ok\n1,TRUE\n2,FALSE\n", {"x": [1, 2], "ok": ["TRUE", "FALSE"]}),
    "cell of several lines": (
        'x,"net\nmass",note\n1,2,"a\n7,8,b"\n2,4,c\n',
        {"x": [1, 2], "net mass": [2, 4], "note": ["a\n7,8,b", "c"]},
    ),
    "quotes that never close": (
        'x,y,note\n1,2,"odd\n2,4,"\n3,6,"\n4,8,5" pipe\n',
        {"x": X, "y": [2, 4, 6, 8], "note": ['"odd', '"', '"', '5" pipe']},
    ),
    "fixed width with a gap": (
        "   x     a     b\n   1   2.5   7.5\n   2         8.5\n   3   4.5   9.5\n",
        {"x": [1, 2, 3], "a": [2.5, None, 4.5], "b": [7.5, 8.5, 9.5]},
    ),
    "single spaces with a gap": (
        "x a b\n1 2.5 7\n20  8.5\n300 4.25 9\n",
        {"x": [1, 20, 300], "a": [2.5, None, 4.25], "b": [7, 8.5, 9]},
    ),
    "labels with spaces": (
        "Name    Conc   Abs\nBlank   0      0.01\nStd 1   5      0.11\nStd 2   10     0.21\n",
        {"Name": ["Blank", "Std 1", "Std 2"], "Conc": [0, 5, 10], "Abs": [0.01, 0.11, 0.21]},
    ),
    "half-written last line": (
        "t,a,b\n1,2.5,3\n2,3.5,4\n3,4.5,5\n4,5",
        {"t": X, "a": [2.5, 3.5, 4.5, "5…"], "b": [3, 4, 5, None]},
    ),
    "placeholders": ("t,y\n1,2\n2,4\n0\n0\n0\n", {"t": [1, 2], "y": [2, 4]}),
    "replicate series, each with the header": (
        CSV + CSV,
        {"x": X + X, "y": Y + Y},
    ),
    "series in rows": (
        "x,1,2,3,4,5\ny,2.5,4.25,6.5,8.75,9\n",
        {"x": [*X, 5], "y": [*Y, 9]},
    ),
}


@pytest.mark.parametrize(("text", "expected"), OTHER.values(), ids=OTHER)
def test_other_layouts(text, expected, read, cells):
    reading = read(text)
    assert cells(reading) == expected
    assert not reading.doubts


def test_a_number_cut_short_at_the_end_of_a_log_is_not_a_value(read, cells):
    lines = [f"{i},{100 + i / 4:.3f}" for i in range(20)]
    assert cells(read("\n".join(lines)[:-5]))["Column 2"][-2:] == [104.5, "10…"]
    assert cells(read("\n".join(lines)))["Column 2"][-1] == 104.75


def test_the_largest_table_is_taken_and_the_others_are_offered(read, cells):
    text = f"Run 1\nx,y\n1,9\n2,8\n3,7\n\nRun 2\n{CSV}\nRun 3\nt,v,w\n5,6,7\n8,9,11\n"
    reading = read(text)
    assert cells(reading) == XY
    assert len(reading.tables) == 3
    assert "table 2 of 3" in reading.summary
    assert cells(read(text, table=1)) == {"x": [1, 2, 3], "y": [9, 8, 7]}
    assert list(cells(read(text, table=3))) == ["t", "v", "w"]


def test_the_summary_says_what_was_skipped(read):
    summary = read("Title\n" + CSV.replace(",", ";").replace(".", ",") + "Total;22\nEnd\n").summary
    for part in ("4 rows", "lines 3–6", "semicolons", "decimal comma", "1 line above", "7 (Total)"):
        assert part in summary


OVERRIDES = [
    (CSV, {"first_line": 3, "last_line": 4}, {"x": [2, 3], "y": [4.25, 6.5]}),
    (CSV + "Total,22\n", {"last_line": 6}, {"x": [*X, "Total"], "y": [*Y, 22]}),
    (CSV, {"header_rows": 0}, BARE),
    ("5,6\n" + DATA, {"header_rows": 1}, {"5": X, "6": Y}),
    ("x,y\nfoo,bar\n" + DATA, {"header_rows": 2}, {"x (foo)": X, "y (bar)": Y}),
    ("a,b\n" + "Time,Mass\ns,g\n" + DATA, {"header_rows": 1, "first_line": 4}, {"s": X, "g": Y}),
    (CSV.replace(",", ":"), {"delimiter": ":"}, XY),
    ("x;y\n1;1.234\n2;2.500\n", {"decimal": ","}, {"x": [1, 2], "y": [1234, 2500]}),
]


@pytest.mark.parametrize(("text", "options", "expected"), OVERRIDES)
def test_overrides(text, options, expected, read, cells):
    assert cells(read(text, **options)) == expected
