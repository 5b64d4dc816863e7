import pytest

from tests.support.fit_command import fit


def test_a_double_clicked_method_asks_for_its_data(user, write, tmp_path):
    data, method = write(x=[0, 1, 2, 3, 4], y=[1, 2, 5, 10, 17]), tmp_path / "m.curvefit-method"
    assert fit(data, "--degree", 2, "--save-method", method)[0] == 0
    user.window.documents.open_all([method])
    user.settle()
    user.choose_file(data)
    (result,) = user.controller.outcome.results
    assert [c.value for c in result.fit.coefficients] == pytest.approx([1, 0, 1], abs=1e-12)
