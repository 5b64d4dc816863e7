"""Linear fits from Python, and the window's refits, against numpy and scikit-learn."""

import itertools
import warnings
from dataclasses import replace

import numpy as np
from numpy.polynomial import Polynomial, chebyshev, polynomial
from scipy.interpolate import BSpline
from sklearn import linear_model

from curvefit_app import BasisRegression, Lasso, LinearModel, PolynomialRegression, Ridge
from curvefit_app.analysis.outcome import Workspace, analyse
from curvefit_app.blas import one_thread
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset
from curvefit_app.project.exclusions import Exclusions
from curvefit_app.project.settings import ColumnChoice, Settings
from curvefit_app.tables.table import Column, Table
from tests.benchmarks.timing import Row, seconds

SIZES = {"20": 20, "10⁴": 10**4, "10⁶": 10**6}


def truth(x):
    return np.sin(x) + 0.3 * x


def sample(count, seed=0):
    rng = np.random.default_rng(seed)
    x, w = rng.uniform(0.5, 10, count), rng.uniform(0.5, 2, count)
    return x, truth(x) + rng.normal(size=count) * 0.3 / np.sqrt(w), w


def powers(x, fitted=None):
    """x to x¹⁰, standardised as they were for the `fitted` x."""
    columns = polynomial.polyvander(x, 10)[:, 1:]
    usual = columns if fitted is None else polynomial.polyvander(fitted, 10)[:, 1:]
    return (columns - usual.mean(axis=0)) / usual.std(axis=0)


def first_fits():
    with warnings.catch_warnings(action="ignore"), one_thread():  # peers warn of conditioning
        for name, count in SIZES.items():
            yield from first_fit(name, *sample(count))


def first_fit(name, x, y, w):
    peers = {
        "polyfit": lambda: np.polyfit(x, y, 10, w=np.sqrt(w)),
        "Polynomial.fit": lambda: Polynomial.fit(x, y, 10, w=np.sqrt(w)),
        "Ridge": lambda: linear_model.Ridge().fit(np.vander(x, 11)[:, :-1], y, w),
    }
    peer, peer_name = min((seconds(work), key) for key, work in peers.items())
    large, model = len(x) == 10**6, PolynomialRegression(10)
    ours = seconds(lambda: model.fit(x, y, w).standard_errors)
    yield Row(f"first fit, degree 10, {name} rows", ours, peer_name, peer, "≥ 5×" * large)
    if large:
        near_zero = np.abs(x - 0.5)
        ours = seconds(lambda: model.fit(near_zero, y, "1/x^2").standard_errors)
        yield Row("the same with 1/x² weights and x down to 0", ours, peer_name, peer, "≥ 3×")
    refits = {
        "a first lasso": lambda k: PolynomialRegression(10, penalty=Lasso(10.0**k)),
        "another λ": lambda k: PolynomialRegression(10, penalty=Ridge(0.1 * k)),
        "a lower degree": lambda k: PolynomialRegression(10 - k),
    }
    for case, other in refits.items() if large else ():
        # A new fit each time, so that every refit is a first one.
        times = [timed_refit(model.fit(x, y, w), other(k)) for k in range(1, 6)]
        yield Row(f"refit for {case}, {name} rows", np.median(times), peer_name, peer, "≥ 100×")


def timed_refit(fit, model):
    return seconds(lambda: fit.refit(model).standard_errors, repeat=1)


def bases():
    x, y, _ = sample(10**5)
    rng = np.random.default_rng(1)
    knots = np.pad(np.linspace(x.min(), x.max(), 12), 3, mode="edge")
    centres = np.linspace(x.min(), x.max(), 10)
    many, outputs = rng.normal(size=(len(x), 50)), y[:, None] + rng.normal(size=(len(x), 96))

    def with_ones(*columns):
        return np.column_stack([np.ones(len(x)), *columns])

    def waves():
        angles = np.outer(x, np.arange(1, 6) * np.pi / np.ptp(x))
        return with_ones(np.sin(angles), np.cos(angles))

    cases = {
        "straight line": (PolynomialRegression(1), x, y, lambda: with_ones(x)),
        "polynomial, degree 10": (
            PolynomialRegression(10), x, y, lambda: polynomial.polyvander(x, 10)),
        "Chebyshev, degree 10": (
            BasisRegression("chebyshev", degree=10), x, y,
            lambda: chebyshev.chebvander((x - 5.25) / 4.75, 10)),
        "Fourier, 5 harmonics": (BasisRegression("fourier", harmonics=5), x, y, waves),
        "spline, 10 knots": (
            BasisRegression("spline", knots=10), x, y,
            lambda: BSpline.design_matrix(x, knots, 3).toarray()),
        "10 radial functions": (
            BasisRegression("rbf", count=10), x, y,
            lambda: with_ones(np.exp(-0.5 * (x[:, None] - centres) ** 2))),
        "typed terms": (
            BasisRegression(["log(x)", "1/x", "sqrt(x)"]), x, y,
            lambda: with_ones(np.log(x), 1 / x, np.sqrt(x))),
        "50 inputs": (LinearModel(), many, y, lambda: with_ones(many)),
        "96 outputs": (PolynomialRegression(3), x, outputs, lambda: polynomial.polyvander(x, 3)),
    }  # fmt: skip
    for name, case in cases.items():
        yield beside_lstsq(name, *case)


def beside_lstsq(name, model, x, y, design):
    ours = seconds(lambda: model.fit(x, y).standard_errors, repeat=9)
    peer = seconds(lambda: np.linalg.lstsq(design(), y), repeat=9)
    return Row(f"{name}, 10⁵ rows", ours, "lstsq", peer, "≥ 1×")


def automatic():
    peers = {
        "ridge": (Ridge(), linear_model.RidgeCV(np.geomspace(1e-8, 1e4, 100))),
        "lasso": (Lasso(), linear_model.LassoLarsCV(cv=10)),
    }
    for count, (name, pair) in itertools.product((10**3, 10**6), peers.items()):
        yield from auto_strength(name, *pair, *sample(count)[:2])


def auto_strength(name, penalty, peer, x, y):
    model = PolynomialRegression(10, penalty=penalty)
    ours = seconds(lambda: model.fit(x, y))
    theirs = seconds(lambda: peer.fit(powers(x), y))
    size, goal = ("10³", "0.2 s") if len(x) == 10**3 else ("10⁶", "≥ 10×")
    yield Row(f"Auto λ, {name}, {size} rows", ours, type(peer).__name__, theirs, goal)
    new, fresh, _ = sample(10**5, seed=1)
    curves = model.fit(x, y).predict(new), peer.predict(powers(new, x))
    ours, theirs = (np.sqrt(np.mean((fresh - curve) ** 2)) for curve in curves)
    yield Row("its error on fresh data", ours, type(peer).__name__, theirs, "about 1×", "RMS")


def tick(analysis, workspace):
    """What the window asks for whenever a slider moves."""
    fit = analyse(analysis, workspace, draft=True).results[0].fit
    return fit.coefficients, fit.statistics, fit.equation, fit.predict((np.linspace(1, 9, 400),))


def window():
    for name, count in (SIZES | {"5,000": 5000}).items():  # the most rows that are polished
        yield from sliders(name, *sample(count))


def sliders(name, x, y, w):
    table = Table((Column("x", x), Column("y", y), Column("w", w)))
    analysis = Analysis(Dataset(table), Settings(ColumnChoice(("x",), ("y",)))).with_options(
        degree=10
    )
    analysis, workspace = analysis.with_weighting(kind="column", column="w"), Workspace()

    def median(changed, steps):
        tick(analysis, workspace)
        analyses = map(changed, steps)
        return seconds(lambda: tick(next(analyses), workspace), repeat=len(steps))

    for kind in ("ridge", "lasso"):
        ours = median(
            lambda strength, kind=kind: analysis.with_penalty(kind=kind, strength=strength),
            np.geomspace(1e-6, 10, 60).tolist(),
        )
        yield Row(f"a step of λ, {kind}, {name} rows", ours, goal="3 ms")
    ours = median(lambda degree: analysis.with_options(degree=degree), range(9, 0, -1))
    yield Row(f"a lower degree, {name} rows", ours, goal="3 ms")
    ours = median(lambda row: replace(analysis, excluded=Exclusions(np.array([row]))), range(7))
    yield Row(f"exclude a point, {name} rows", ours, goal="100 ms")


def run():
    with warnings.catch_warnings(), one_thread():
        warnings.simplefilter("ignore")  # the peers complain of the conditioning
        for part in (first_fits, bases, automatic, window):
            yield from part()
