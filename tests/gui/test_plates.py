"""A plate in the window."""

import pytest

PLATE = "450\n,1,2,3\nA,0.1,0.2,0.4\nB,0.1,0.2,0.4\n"


@pytest.fixture
def waiting(user, tmp_path):
    (tmp_path / "plate.csv").write_text(PLATE)
    user.drop(tmp_path / "plate.csv")
    return user


def test_a_plate_waits_for_its_map_or_is_read_as_a_table(waiting):
    assert waiting.note("fit_problem").endswith("waiting for its map.")
    waiting.click("how_read")
    waiting.pick("read_no_plate", "An ordinary table")
    assert waiting.numbers("3", "preview") == [0.4, 0.4]


def test_the_next_plate_is_fitted_if_it_has_concentrations(waiting, tmp_path):
    (tmp_path / "next.csv").write_text(f"Conc\n,1,2,3\nA,1,2,4\nB,1,2,4\n\n{PLATE}")
    waiting.drop(tmp_path / "next.csv")
    assert waiting.numbers()[1] == pytest.approx(0.1)
