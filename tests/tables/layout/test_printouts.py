"""Layouts that instruments print for people to read, and in which a cell can change its meaning."""

import pytest

MASSES = [0.25, 0.125, -0.5, -1.75, 2.0, -0.375]


@pytest.mark.parametrize(
    ("top", "line", "plus"),
    [
        ("", "{sign}   {size:.4f} g", "+"),
        ("Balance in lab\n", "{sign}   {size:.4f} g", "+"),
        ("", "N     {sign}   {size:.4f} g  ", " "),
        ("Time Mass (g)\n", "10:00:0{row} {sign} {size:.4f}", "+"),
        ("", "{row} {sign} {size:.4f}", "+"),
        ("", "{row},{sign},{size:.4f},g", "+"),
        ("t;Sign;Mass\n", "{row};{sign};{size:.4f}", ""),
    ],
)
@pytest.mark.parametrize("repeats", [1, 4000])
def test_a_sign_apart_from_its_digits_is_kept(top, line, plus, repeats, read, cells):
    rows = [
        line.format(row=row, sign="-" if mass < 0 else plus, size=abs(mass)) + "\n"
        for row, mass in enumerate(MASSES)
    ]
    assert MASSES * repeats in cells(read(top + "".join(rows) * repeats)).values()


def test_a_balance_that_only_falls(read, cells):
    text = "".join(f"N  -  {size:.3f} g\n" for size in (0.5, 0.75, 1.25))
    assert [-0.5, -0.75, -1.25] in cells(read(text)).values()


@pytest.mark.parametrize(
    "middle",
    ["- - - -", "- - - 7", "- 7 7 7", "- A B -", "x IPTG + - + -", "x Note - - - -"],
)
@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
def test_a_missing_value_or_a_named_factor_is_no_sign(middle, delimiter, read, cells):
    words = middle.split()
    rows = [[*words[:-4], "y"]] if len(words) > 4 else []
    rows += [[str(i), word, f"{i}.5"] for i, word in enumerate(words[-4:])]
    text = "".join(delimiter.join(row) + "\n" for row in rows)
    assert [*cells(read(text)).values()][-1] == [0.5, 1.5, 2.5, 3.5]


def test_wavelengths_with_nothing_over_the_time(read, cells):
    rows = "".join(f"2026-01-01 00:00:0{i}\t{i}.5\t7.25\t3.{i}\t9.75\n" for i in range(4))
    found = cells(read("400.0\t450.0\t500.0\t550.0\n" + rows))
    assert (found["400.0"], found["550.0"]) == ([0.5, 1.5, 2.5, 3.5], [9.75] * 4)


@pytest.mark.parametrize("label", ["2.345", "Zinc"])
def test_a_first_row_that_also_holds_its_groups_label(label, read, cells):
    rows = [
        f"{label if i == 1 else '':>7}{i:5}{i * i:10.3f}{12.5 * i:10.3f}\n" for i in range(1, 7)
    ]
    found = cells(read("   Peak  Lvl    Amount      Area\n" + "".join(rows)))
    assert found["Amount"] == [1, 4, 9, 16, 25, 36]
    assert found["Area"] == [12.5, 25, 37.5, 50, 62.5, 75]


@pytest.mark.parametrize("gap", ["", "\t\t\t\n"])
def test_names_behind_a_title_in_the_margin(gap, read, cells):
    top = f"Points:\t3\nData:\tRate\tStress\tTorque\n{gap}\t[1/s]\t[Pa]\t[Nm]\n"
    found = cells(read(top + "".join(f"\t{i}\t{i}.5\t7.{i}\n" for i in range(3))))
    assert found["Stress (Pa)"] == [0.5, 1.5, 2.5]


@pytest.mark.parametrize("form", ["Sig{}\t{}\n", "# Column {}: {}\n"])
def test_names_listed_one_to_a_line(form, read, cells):
    names = ["Time (min)", "Heat flow", "Gas"]
    top = "".join(form.format(at, name) for at, name in enumerate(names, 1)) + "Date\ttoday\nData\n"
    assert list(cells(read(top + "1\t2.5\t7\n2\t3.5\t4\n3\t5.5\t9\n"))) == names
    assert "Heat flow" not in cells(read(top + "1\t2.5\t7\t1\n2\t3.5\t4\t0\n"))


def test_one_name_over_each_pair_of_columns(read, cells):
    found = cells(read("UV,,Cond,\nml,mAU,ml,mS/cm\n0,7.5,0,15.5\n1,4.5,2,16.5\n2,3.5,4,17.5\n"))
    assert list(found) == ["UV (ml)", "UV (2) (mAU)", "Cond (ml)", "Cond (2) (mS/cm)"]


def test_wells_across_with_times_in_words(read, cells):
    times = ["0 min", "0 min 30 s", "1 min", "45 min 30 s", "1 h", "1 h 30 min", "120 min"]
    rows = [f"A{w},S{w}," + ",".join(f"{w}.{i}" for i in range(7)) for w in range(1, 6)]
    found = cells(read("\n".join([",Time," + ",".join(times), *rows, ""])))
    assert found["Time"] == [0, 30, 60, 2730, 3600, 5400, 7200]
    assert found["S2"] == [2.0, 2.1, 2.2, 2.3, 2.4, 2.5, 2.6]


def test_a_title_with_as_many_parts_as_columns_names_none(read, cells):
    rows = "".join(f"  {i}     {i}.5     7.{i}\n" for i in range(4))
    assert list(cells(read("Time and heat  /  Length\n" + rows))) == [
        f"Column {n}" for n in (1, 2, 3)
    ]


THREE = "1 2.5 7\n2 3.5 4\n3 5.5 9\n"
TOPS = {
    "counted from 0": ("# name 0 = a\n# name 1 = b\n# name 2 = c\n# kind = text\n*END*\n", "a b c"),
    "announced": ("# columns: a b c\n# slots: p q r\n#\n", "a b c"),
    "declared": ("_mass 5\n\nloop_\n_a\n_b\n_c\n", "a b c"),
    "formats below the names": ("a, b, c\n\n6:0 6:0 6:0\n", "a b c"),
    "a setting": ("# file_type = ascii\n", ""),
    "a directive": ('@ legend on\n@ s1 "Pressure"\n', ""),
    "a sentence": ("!Created by VNA\n", ""),
}


@pytest.mark.parametrize(("top", "names"), TOPS.values(), ids=TOPS)
def test_names_in_a_preamble_are_told_from_other_words(top, names, read, cells):
    names = names.split() or ["Column 1", "Column 2", "Column 3"]
    assert cells(read(top + THREE)) == dict(
        zip(names, [[1, 2, 3], [2.5, 3.5, 5.5], [7, 4, 9]], strict=True)
    )


def test_a_line_that_counts_the_rows_below_is_not_one_of_them(read, cells):
    block = "".join(f"{i} {i}.5 7.{i} 2\n" for i in range(12))
    found = cells(read(f"100 12\n{block}200 12\n{block}"))
    assert found["Column 1"] == [*range(12)] * 2
    rows = "".join(f"{i};{i}.5;7.{i}\n" for i in range(13, 25))
    settings = "Trace;on;\nMode;peak;\nValues;12;\n"
    assert cells(read(settings + rows))["Column 1"] == [*range(13, 25)]
    assert cells(read("x;y;z\n12;;\n" + rows))["x"] == [*range(12, 25)]


def test_a_table_of_settings_is_not_joined_to_narrower_data(read, cells):
    settings = "".join(f"{i} 120{i}0.0 121{i}0.0 6.0 1.0 17\n" for i in range(1, 5))
    data = "".join(f"9.{99 - i} 9.{98 - i} 1.0 2529{i} 5926{i}\n" for i in range(12))
    text = f"Block From To Step Time Num\n{settings}Counters now = 3\nSet Read Time 2 3\n"
    assert cells(read(text + "Offset 0 0 826.1 652.9\n" + data))["Set"] == [
        float(f"9.{99 - i}") for i in range(12)
    ]


def test_notes_in_the_first_column_are_not_row_names(read, cells):
    text = "Notes\tT\tR\nuser=a\t291.5\t4.5\t0.1\nrun=b\t292.5\t4.75\t1.1\n\t293.5\t5.0\t2.1\n"
    assert cells(read(text))["T"] == [291.5, 292.5, 293.5]


def test_a_and_p_mark_the_half_of_the_day(read, cells):
    assert cells(read("t,y\n11:30 a,1\n12:00 p,2\n1:00 p,4\n"))["t"] == [41400, 43200, 46800]


def test_a_name_may_hold_the_words_of_a_sentence(read):
    assert read("Distance from source\n1.5\n2.5\n4.5\n").table.names == ("Distance from source",)
    names = read("# Time from start   Mass   Heat\n" + THREE).table.names
    assert names == ("Time from start", "Mass", "Heat")


def test_two_tables_under_numbered_names_are_no_list(read):
    rows = "".join(f"{i}\t{i}.5\n" for i in range(5))
    text = f"Signal 1\tSignal 2\n{rows}\nSignal 1\tSignal 2\n{rows}"
    assert read(text, table=2).table.names == ("Signal 1", "Signal 2")


def test_readings_named_like_labels_stay_numbers(read, cells):
    assert cells(read("conc,Sample\n1,0.5\n2,0.50\n3,0.75\n"))["Sample"] == [0.5, 0.5, 0.75]
    assert cells(read("t,V,Charge\n1,4,0.5\n2,5,0.50\n3,7,1\n"))["Charge"] == [0.5, 0.5, 1]


def test_a_short_line_above_does_not_make_dashes_signs(read, cells):
    found = cells(read("400 500\n" + "".join(f"{i}.0 - {i + 1}.0\n" for i in range(1, 6))))
    assert [*found.values()][-1] == [2, 3, 4, 5, 6]


def test_one_blank_name_makes_no_pairs(read):
    text = "Time,,Heat\ns,g,J\n" + THREE.replace(" ", ",")
    assert read(text).table.names == ("Time", "Column 2", "Heat")
