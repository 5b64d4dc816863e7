"""Ridge, lasso and elastic net: closed forms, optimality, scikit-learn, and the Auto choices."""

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import linear_model

from curvefit_app import ElasticNet, Lasso, LinearModel, PolynomialRegression, Ridge

seeds = st.integers(0, 10**6)


def sample(seed, count=60, low=0.0, high=3.0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(low, high, count)
    y = 2 + np.sin(7 * (x - low) / (high - low)) + rng.normal(size=count) * 0.2
    return x, y, rng.uniform(0.2, 9, count)


def scales(columns, w, centred=True):
    mean = np.average(columns, 0, w) * centred
    return np.sqrt(np.average((columns - mean) ** 2, 0, w))


def codes(fit):
    return [notice.code for notice in fit.notices]


@given(seeds, st.floats(-3, 3), st.booleans(), st.booleans(), st.booleans())
def test_ridge_equals_its_closed_form(seed, exponent, scale, penalise, intercept):
    (x, y, given_w), strength = sample(seed), 10**exponent
    design = np.vander(x, 4, increasing=True)[:, not intercept :]
    free, w = intercept and not penalise, given_w / given_w.mean() if scale else given_w
    sizes = scales(design, w, free) if scale else np.ones(design.shape[1])
    sizes[:free] = 0
    gram = design.T * w @ design
    inverse = np.linalg.inv(gram + strength * np.diag(sizes**2))
    right, used = inverse @ (design.T * w @ y), np.trace(inverse @ gram)
    variance = w @ (y - design @ right) ** 2 / (len(x) - used)
    penalty = Ridge(strength, scale=scale, penalise_intercept=penalise)
    fit = PolynomialRegression(3, penalty=penalty, intercept=intercept).fit(x, y, given_w)
    assert fit.coefficients == pytest.approx(right, rel=1e-8, abs=1e-10)
    assert fit.effective_dof == pytest.approx(used)
    assert fit.rss == pytest.approx(given_w @ (y - design @ right) ** 2)
    assert fit.standard_errors == pytest.approx(np.sqrt(variance * np.diag(inverse)))
    assert np.isnan(fit.p_values).all()
    assert codes(fit) == ["approximate-errors"]


@pytest.mark.parametrize("ratio", [1.0, 0.9, 0.3])
@pytest.mark.parametrize(("low", "high"), [(0, 1), (-2, 5), (300, 1000)])
@pytest.mark.parametrize("seed", range(3))
def test_degree_ten_meets_the_conditions_for_a_minimum(seed, low, high, ratio):
    x, y, w = sample(seed, 80, low, high)
    w, columns = w / w.mean(), np.vander(x, 11, increasing=True)[:, 1:]
    sizes = scales(columns, w)
    largest = np.abs(2 * (w * (y - np.average(y, weights=w))) @ columns / sizes).max() / ratio
    fit = PolynomialRegression(10).fit(x, y, w)
    for strength in largest * np.r_[1 + 1e-9, np.geomspace(0.999, 1e-6, 13)]:
        penalty = Lasso(strength) if ratio == 1 else ElasticNet(strength, ratio)
        found = fit.refit(PolynomialRegression(10, penalty=penalty)).coefficients
        beta = found[1:] * sizes
        with mpmath.workdps(40):
            exact = np.polyval(found[::-1].astype(object), np.array(list(map(mpmath.mpf, x))))
            residual = y - exact
        weighted = w * np.array(residual, float)
        pull = 2 * weighted @ (columns - np.average(columns, 0, w)) / sizes
        pull = (pull - strength * (1 - ratio) * beta) / (strength * ratio)
        assert abs(weighted.mean()) < 1e-10
        assert pull[beta != 0] == pytest.approx(np.sign(beta[beta != 0]), abs=1e-5)
        assert np.all(np.abs(pull[beta == 0]) <= 1 + 1e-5)
        assert beta.any() == (strength < largest)


@pytest.mark.parametrize("shape", [(80, 6), (200, 60), (15, 40)])
def test_lambda_converts_to_scikit_learns_alpha(shape):
    rng = np.random.default_rng(0)
    x = rng.normal(size=shape) + rng.normal(size=(shape[0], 1))
    x, y = x / x.std(axis=0), x[:, :3] @ [1, -2, 0.5] + rng.normal(size=len(x))
    exact = {"alpha": 3 / (2 * len(x)), "tol": 1e-14, "max_iter": 10**6}
    for ours, theirs in [
        (Ridge(3), linear_model.Ridge(3)),
        (Lasso(3), linear_model.Lasso(**exact)),
        (ElasticNet(3, 0.4), linear_model.ElasticNet(l1_ratio=0.4, **exact)),
    ]:
        theirs.fit(x, y)
        found = LinearModel(penalty=ours).fit(x, y).coefficients
        assert found == pytest.approx([theirs.intercept_, *theirs.coef_], abs=1e-8)
        assert (found[1:] == 0).tolist() == (theirs.coef_ == 0).tolist()


@settings(max_examples=150)
@given(seeds, st.integers(4, 30), st.integers(1, 60), st.sampled_from([1.0, 0.5]))
def test_ties_and_more_terms_than_rows_still_reach_a_minimum(seed, count, inputs, ratio):
    rng = np.random.default_rng(seed)
    x, y = rng.integers(0, 2, (count, inputs)).astype(float), rng.integers(0, 3, count)
    x[:2, 0] = 0, 1
    for strength in (3, 1, 1e-4):
        model = LinearModel(penalty=ElasticNet(strength, ratio, scale=False))
        intercept, *beta = model.fit(x, y).coefficients
        beta = np.array(beta)
        pull = (2 * (y - intercept - x @ beta) @ x / strength - (1 - ratio) * beta) / ratio
        assert pull[beta != 0] == pytest.approx(np.sign(beta[beta != 0]), abs=1e-6)
        assert np.all(np.abs(pull) <= 1 + 1e-6)
        assert not np.any((beta != 0) & (np.abs(beta) < 1e-13))


@pytest.mark.parametrize("penalty", [Ridge, Lasso, ElasticNet])
def test_auto_lambda_does_not_bias_precise_data(penalty):
    x = np.linspace(0, 1, 200)
    y = 1 + x - 3 * x**3 + np.random.default_rng(0).normal(size=200) * 1e-7
    assert PolynomialRegression(3, penalty=penalty()).fit(x, y).residual_sd < 1.1e-7


def test_a_dropped_term_leaves_the_equation_and_a_lasso_gives_no_errors():
    x = np.linspace(-1, 1, 21)
    fit = PolynomialRegression(3, penalty=Lasso(0.5)).fit(x, 1 + x**2)
    assert fit.coefficients[[1, 3]].tolist() == [0, 0]
    assert "³" not in str(fit) and "x²" in str(fit)
    assert (fit.effective_dof, fit.dof, codes(fit)) == (2, 19, ["no-errors"])
    assert np.isnan([*fit.standard_errors, *fit.p_values, *fit.confidence_band([0])[0]]).all()


@pytest.mark.parametrize("penalty", [Lasso, ElasticNet])
def test_earlier_fits_do_not_change_the_answer_even_among_equal_columns(penalty):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(30, 4))
    x, y = np.c_[x, x[:, :2], x[:, 0] + x[:, 1]], x @ [1, 2, 0.3, 0] + rng.normal(size=30)
    first = LinearModel(penalty=penalty(1)).fit(x, y)
    for strength in rng.permutation(np.geomspace(1e-3, 200, 30)):
        model = LinearModel(penalty=penalty(strength))
        assert first.refit(model).coefficients.tolist() == model.fit(x, y).coefficients.tolist()


def test_an_x_far_from_zero_is_centred_under_a_penalty():
    celsius = np.linspace(10, 40, 16)
    y, model = 5 - (celsius - 25) ** 2 / 50, PolynomialRegression(2, penalty=Ridge(0.1))
    kelvin = model.fit(celsius + 273.15, y)
    assert kelvin.terms == ("1", "x − 298.15", "(x − 298.15)²")
    assert kelvin.r_squared > 0.999
    assert model.fit(celsius, y).terms == ("1", "x", "x²")
    for uncentred in (
        PolynomialRegression(2, penalty=Ridge(0.1), centre=False),
        PolynomialRegression(2, penalty=Ridge(0.1, scale=False)),
        PolynomialRegression(2),
    ):
        assert uncentred.fit(celsius + 273.15, y).terms == ("1", "x", "x²")
    by_hand = PolynomialRegression(2, centre=True).fit(celsius, y)
    assert by_hand.coefficients == pytest.approx([5, 0, -0.02], abs=1e-14)


@pytest.mark.parametrize("inputs", [5, 45])
@pytest.mark.parametrize("ratio", [0, 0.5, 1])
def test_cross_validation_equals_refitting_each_fold(ratio, inputs):
    rng = np.random.default_rng(2)
    x, w = rng.normal(size=(90, inputs)), rng.uniform(0.5, 2, 90)
    y, w = x[:, 0] - x[:, 1] + rng.normal(size=90), w / w.mean()
    penalty = ElasticNet("auto", ratio) if ratio else Ridge("auto")
    result = LinearModel(penalty=penalty).fit(x, y, w)
    fit, x = result.fits[0], x / scales(x, w)
    path = fit.solution.penalised.path()
    assert result.strength == path.strengths[path.errors.argmin()]
    for place in (5, 20, 40):
        strength, total = path.strengths[place], 0
        for fold in fit.domain.folds:
            rest = np.setdiff1d(np.arange(90), fold)
            peer = linear_model.ElasticNet(
                strength / 180, l1_ratio=ratio, tol=1e-13, max_iter=10**5
            )
            peer = peer if ratio else linear_model.Ridge(strength * w[rest].sum() / 90)
            total += w[fold] @ (y[fold] - peer.fit(x[rest], y[rest], w[rest]).predict(x[fold])) ** 2
        assert path.errors[place] == pytest.approx(total / 90, rel=1e-7)


@pytest.mark.parametrize(("count", "degree"), [(10, 7), (8, 12), (200, 10), (200, 20)])
@pytest.mark.parametrize("penalty", [Ridge, Lasso, ElasticNet])
def test_the_plotted_path_holds_the_fit_at_each_lambda(penalty, count, degree):
    x, y, _ = sample(3, count)
    fit = PolynomialRegression(degree, penalty=penalty()).fit(x, y)
    path, columns = fit.fits[0].solution.penalised.path(), np.vander(x, degree + 1, True)[:, 1:]
    columns = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    for strength, beta in list(zip(path.strengths, path.scaled_coefficients, strict=True))[::7]:
        alone = fit.refit(PolynomialRegression(degree, penalty=penalty(strength)))
        assert y.mean() + columns @ beta == pytest.approx(alone.predict(x), abs=1e-5)


def test_folds_keep_replicates_together_whatever_the_order():
    x = np.random.default_rng(4).permutation(np.repeat(np.arange(23.0), 3))
    folds = PolynomialRegression(1).fit(x, x).fits[0].domain.folds
    assert [sorted(x[fold]) for fold in folds] == [
        np.repeat(np.arange(k, 23, 10), 3).tolist() for k in range(10)
    ]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("penalty", "peer"),
    [
        (Ridge, linear_model.RidgeCV(np.geomspace(1e-8, 1e4, 100))),
        (Lasso, linear_model.LassoLarsCV(cv=10)),
    ],
)
def test_auto_lambda_predicts_fresh_data_as_well_as_scikit_learn(penalty, peer):
    errors = []
    for seed in range(8):
        (x, y, _), (new, fresh, _) = sample(seed, 300), sample(100 + seed, 3000)
        columns, others = (np.vander(values, 11)[:, :-1] for values in (x, new))
        theirs = peer.fit(columns / columns.std(axis=0), y).predict(others / columns.std(axis=0))
        ours = PolynomialRegression(10, penalty=penalty()).fit(x, y).predict(new)
        errors.append([np.mean((fresh - curve) ** 2) for curve in (ours, theirs)])
    ours, theirs = np.mean(errors, axis=0)
    assert ours <= 1.02 * theirs


@pytest.mark.parametrize("levels", [6, 40])
@pytest.mark.parametrize("degree", [1, 2, 3])
def test_auto_degree_mostly_finds_the_true_one(degree, levels):
    rng, x = np.random.default_rng(5), np.repeat(np.linspace(-1, 1, levels), 2)
    ys = (x**degree)[:, None] + rng.normal(size=(len(x), 30)) * 0.02
    chosen = PolynomialRegression("auto").fit(x, ys).degree
    assert chosen.min() == degree
    assert np.mean(chosen == degree) >= 0.8


@pytest.mark.parametrize("penalty", [None, Ridge(), Lasso()])
def test_auto_degree_stops_at_data_with_no_scatter(penalty):
    x = np.arange(25.0)
    assert PolynomialRegression("auto", penalty=penalty).fit(x, 1 + x - x * x / 9).degree == 2
