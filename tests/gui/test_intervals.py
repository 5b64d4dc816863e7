import numpy as np


def test_an_ec50_beyond_the_doses_is_shown_in_words(user, write):
    dose = np.repeat(np.geomspace(1, 1000, 7), 2)
    user.drop(write(dose=dose, signal=100 / (1 + 1e5 / dose) + np.tile([0.02, -0.02], 7)))
    user.pick("model", "4PL (dose response)")
    assert user.column("Value")[0] == "> 1000"
    user.details("Coefficients")
    assert user.column("Value")[2] == "> 1000"
    assert user.column("95% high")[2] == "open"
