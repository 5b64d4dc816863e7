import pytest

from curvefit_app.errors import CurvefitError
from curvefit_app.tables.plates.maps import read_map
from curvefit_app.tables.plates.wells import shape_holding, well_column, well_named, wells_of
from curvefit_app.tables.read import read_text


def written(plate_map):
    wells = plate_map.wells
    cells = {c.name: [c.by_well.get(well, "") for well in wells] for c in plate_map.columns}
    return {"Well": [well.name for well in wells], **cells}


@pytest.mark.parametrize(
    ("name", "place"),
    [("A1", (0, 0)), ("b07", (1, 6)), ("AF48", (31, 47)), ("A0", None), ("A49", None), ("", None)],
)
def test_names_of_wells(name, place):
    assert well_named(name) == place


@pytest.mark.parametrize(("name", "size"), [("B3", 6), ("A4", 12), ("H1", 96), ("A13", 384)])
def test_the_smallest_plate_that_has_a_well(name, size):
    assert shape_holding([well_named(name)]).size == size


def test_samples_named_like_wells_are_not_wells():
    table = read_text("Sample,Well,Well Position,OD\nP1,1,A1,0.1\nP2,2,,0.2\nP3,3,B03,0.4\n").table
    assert wells_of(well_column(table)) == [(0, 0), None, (1, 2)]


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize(
    "text",
    [
        "Sample,1,2\nA,S1,007\nB,S2,\n\nConc,1,2\nA,10,\nB,20,\n",
        "Sample,1,2\r\nA,S1,007\r\nB,S2,\r\nConc,1,2\r\nA,10,\r\nB,20,",
        "My map\n\nSample,well,Conc\nS2,B01,20\nS1,A01,10\n\n007,A02,\n",
    ],
)
def test_grids_and_lists_give_the_same_map(text, delimiter):
    assert written(read_map(text.replace(",", delimiter))) == {
        "Well": ["A1", "A2", "B1"],
        "Sample": ["S1", "007", "S2"],
        "Conc": ["10", "", "20"],
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Well,Conc\nA1,1\nA01,2\n", "names A1 more than once"),
        ("Well,Conc\nA1,1\nA99,2\n", "“A99” on line 3"),
        ("Well,Conc\nA1,1,5\n", "more cells"),
        ("x,y\n1,2\n", "No plate map"),
        ("", "No plate map"),
    ],
)
def test_a_bad_map_is_refused(text, message):
    with pytest.raises(CurvefitError, match=message):
        read_map(text)
