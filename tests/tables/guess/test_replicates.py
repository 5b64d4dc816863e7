"""Replicates and groups, as people lay them out."""

import numpy as np
import pytest

from curvefit_app.tables.guess import arranged
from curvefit_app.tables.read import read_text

WIDE = "Conc,Ref,,,CPD-1,,\n1,10,11,12,51,50,52\n3,30,31,OVER,70,72,71\n9,90,92,91,99,98,97\n"


def guessed(text, *named_y):
    return arranged(read_text(text), named_y)


def written(guess, name):
    table = guess.reading.table
    return [table.columns[table.names.index(name)].written(row) for row in range(table.row_count)]


def test_a_concentration_is_carried_down_but_not_onto_unknowns():
    guess = guessed(
        "Sample,Conc,Well,OD\nS1,1,A1,0.11\n,,A2,0.12\nS2,2,B1,0.21\n,,B2,0.22\n"
        "S3,4,C1,0.41\n,,C2,0.42\nP1,,D1,0.40\n,,D2,0.39\n"
    )
    assert written(guess, "Conc") == ["1", "1", "2", "2", "4", "4", "", ""]
    assert written(guess, "Well") == ["A1", "A2", "B1", "B2", "C1", "C2", "D1", "D2"]
    assert "Conc is repeated down" in guess.reading.summary


@pytest.mark.parametrize(
    "text",
    [
        "conc,abs\n1,0.1\n2,0.2\n4,0.4\n,0.41\n,0.39\n",
        "conc,abs\n1,0.1\n,0.35\n2,0.2\n,0.05\n4,0.4\n,0.15\n",
        "name,conc,abs\nS1,1,0.1\nU1,,0.11\nS2,2,0.2\nU2,,0.21\nS3,4,0.4\nU3,,0.41\n",
        "time,level\n1,0.1\n,0.11\n2,0.2\n,0.21\n4,0.4\n,0.41\n",
    ],
)
def test_rows_that_may_be_no_replicates_keep_their_empty_x(text):
    reading = read_text(text)
    assert arranged(reading).reading is reading


def test_replicate_columns_of_several_compounds_are_stacked():
    guess = guessed(WIDE)
    assert (guess.x, guess.y, guess.group) == ("Conc", ("Response",), "Curve")
    assert written(guess, "Curve") == ["Ref"] * 9 + ["CPD-1"] * 9
    assert written(guess, "Conc") == list("111333999") * 2
    assert " ".join(written(guess, "Response")) == (
        "10 11 12 30 31 OVER 90 92 91 51 50 52 70 72 71 99 98 97"
    )


def test_naming_a_column_leaves_the_table_as_it_is():
    assert guessed(WIDE, "Ref").reading.table.row_count == 3
    assert guessed(WIDE, "Response").group == "Curve"


@pytest.mark.parametrize(
    ("header", "count"),
    [("OD,OD,OD", 3), ("Rep 1,Rep 2,Rep 3", 3), ("OD1,OD2,OD3", 3), ("A1,A2,A3", 1), ("a,b,c", 1)],
)
def test_the_replicate_columns_of_one_curve(header, count):
    assert len(guessed(f"Conc,{header}\n1,10,11,12\n3,30,31,32\n9,90,92,91\n").y) == count


def test_columns_that_disagree_are_no_replicates():
    assert guessed("Conc,OD,OD\n1,10,90\n3,30,50\n9,90,10\n").y == ("OD",)


@pytest.mark.parametrize(
    ("heading", "doses", "group"),
    [
        ("Clone", [1, 2, 4, 1, 2, 4], "Clone"),
        ("Replicate", [1, 2, 4, 1, 2, 4], None),
        ("Phase", [1, 2, 3, 4, 5, 6], None),
    ],
)
def test_a_group_was_measured_over_the_same_x(heading, doses, group):
    rows = zip(np.repeat(["one", "two"], 3), doses, strict=True)
    text = f"{heading},conc,OD\n" + "".join(f"{name},{x},{x / 7:.3f}\n" for name, x in rows)
    assert guessed(text).group == group
    assert guessed(text, "OD").group is None
