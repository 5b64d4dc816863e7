"""Values and derivatives against mpmath."""

import mpmath as mp
import numpy as np
import pytest

from curvefit_app.fitting.formula import derivative, evaluate, parse
from curvefit_app.fitting.formula.functions import FUNCTIONS


def voigt(x, sigma, gamma):
    z = (x + 1j * abs(gamma)) / (abs(sigma) * mp.sqrt(2))
    return (mp.exp(-z * z) * mp.erfc(-1j * z)).real / (abs(sigma) * mp.sqrt(2 * mp.pi))


ORACLES = {
    "abs": abs,
    "min": min,
    "max": max,
    "log2": lambda u: mp.log(u, 2),
    "voigt": voigt,
    **{f"T{k}": lambda u, k=k: mp.chebyt(k, u) for k in range(21)},
}
PUBLIC = sorted({row.name for row in FUNCTIONS.values() if row.name[0].isalpha()})


def check(text, oracle, point, rel=1e-12):
    tree, values = parse(text), dict(zip("uvw", point, strict=False))
    with mp.workdps(60):
        exact = list(map(mp.mpf, point))
        assert evaluate(tree, values) == pytest.approx(float(oracle(*exact)), rel=rel, abs=0)
        for name in values:
            slope = mp.diff(oracle, exact, [int(other == name) for other in values])
            found = evaluate(derivative(tree, name), values)
            assert found == pytest.approx(float(slope), rel=rel, abs=1e-40)


@pytest.mark.parametrize("name", PUBLIC)
def test_every_function(name):
    count = len(FUNCTIONS[name].slopes)
    point = (1.7,) if name == "acosh" else (0.37, 0.81, 0.55)[:count]
    check(f"{name}({','.join('uvw'[:count])})", ORACLES.get(name) or getattr(mp, name), point)


@pytest.mark.parametrize("point", [(0.3, 1.9, 2.2), (4.1, 0.2, -0.7)])
@pytest.mark.parametrize(
    ("text", "oracle"),
    [
        ("u^v/w", lambda u, v, w: u**v / w),
        ("1/(1 + (u/v)^w)^v", lambda u, v, w: 1 / (1 + (u / v) ** w) ** v),
        ("u*v*w*u/(v - w)^3 - u^-2", lambda u, v, w: u * v * w * u / (v - w) ** 3 - u**-2),
        ("exp(-abs(w - u)/v)*sin(u*w)", lambda u, v, w: mp.exp(-abs(w - u) / v) * mp.sin(u * w)),
        ("max(u, v)^2*(w > 0) + w^7", lambda u, v, w: max(u, v) ** 2 * (w > 0) + w**7),
        ("u*voigt(w, -v, w)", lambda u, v, w: u * voigt(w, -v, w)),
    ],
)
def test_chain_rule(text, oracle, point):
    check(text, oracle, point)


@pytest.mark.parametrize("point", [(30, 1, 0.5), (130, 1, 1), (150, 1, 1), (3, 1e-6, 1)])
def test_voigt_in_its_wings(point):
    check("voigt(u, v, w)", voigt, point, rel=1e-6)


@pytest.mark.parametrize("slope", [0.5, 2, -0.5, -2])
@pytest.mark.parametrize("text", ["1/(1 + (c/x)^h)", "1/(1 + exp(h*(ln(x) - ln(c))))"])
def test_a_zero_dose_has_slopes_of_zero(text, slope):
    values = {"x": np.zeros(1), "c": 3, "h": slope}
    assert [evaluate(derivative(parse(text), name), values) for name in "ch"] == [0, 0]
