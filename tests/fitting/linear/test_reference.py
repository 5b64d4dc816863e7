"""Certified and published answers. Run with -s to see the digits that each problem gets."""

import json

import numpy as np
import pytest

from curvefit_app import BasisRegression, Lasso, LinearModel, PolynomialRegression, Ridge
from tests.support.fit_command import fit_json
from tests.support.nist import as_csv, nist_problem

NIST = "Norris Pontius NoInt1 NoInt2 Filip Longley Wampler1 Wampler2 Wampler3 Wampler4 Wampler5"


def digits(found, certified):
    """The fewest correct digits. NIST gives 15, and judges a zero by its absolute error."""
    right = np.array(certified, float)
    error = np.abs(found - right) / np.where(right == 0, 1, np.abs(right))
    return -np.log10(max(error.max(), 1e-15))


def nist(reference, name):
    problem, table = nist_problem(reference, "linear", name)
    return problem, table, np.column_stack([table[x] for x in problem["x"]]), table["y"]


@pytest.mark.parametrize("name", NIST.split())
def test_nist_from_python(reference, name):
    problem, _, x, y = nist(reference, name)
    fit = PolynomialRegression(problem["degree"], intercept=problem["intercept"]).fit(x, y)
    values = digits(fit.coefficients, problem["estimates"])
    errors = digits(fit.standard_errors, problem["standard_errors"])
    print(f"\n{name}: {values:.1f} digits in the coefficients, {errors:.1f} in their errors")
    assert values >= 13 and errors >= 10
    assert digits(fit.residual_sd, problem["residual_sd"]) >= 10
    assert digits(fit.r_squared, problem["r_squared"]) >= 10


@pytest.mark.parametrize("name", NIST.split())
def test_nist_from_the_command(reference, name, tmp_path):
    problem, table, _, _ = nist(reference, name)
    path = as_csv(table, tmp_path / f"{name}.csv")
    options = [f"--x={x}" for x in problem["x"]] + ["--no-intercept"] * (not problem["intercept"])
    (fit,) = fit_json(path, "--y", "y", "--degree", problem["degree"], *options)
    assert digits([c["value"] for c in fit["coefficients"]], problem["estimates"]) >= 13
    assert digits([c["se"] for c in fit["coefficients"]], problem["standard_errors"]) >= 10


@pytest.mark.parametrize("name", ["Filip", "Wampler1", "Wampler5", "Pontius"])
def test_nist_by_the_other_ways_to_the_same_model(reference, name):
    problem, _, x, y = nist(reference, name)
    degree = problem["degree"]
    for fit in (
        BasisRegression([f"x^{k}" for k in range(1, degree + 1)]).fit(x, y),
        PolynomialRegression(degree + 2).fit(x, y).refit(PolynomialRegression(degree)),
        PolynomialRegression(degree, penalty=Ridge(0)).fit(x[::-1], y[::-1], np.full(len(y), 3)),
    ):
        assert digits(fit.coefficients, problem["estimates"]) >= 13


def published(reference, name):
    folder = reference / "regularised"
    table = np.genfromtxt(folder / f"{name}.csv", delimiter=",", dtype=str, skip_header=1)
    return json.loads((folder / "expected.json").read_text())[name], table


def test_prostate_tables(reference):
    right, table = published(reference, "prostate")
    x, y, train = table[:, :8].astype(float), table[:, 8].astype(float), table[:, 9] == "TRUE"
    x = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    plain = LinearModel().fit(x[train], y[train])
    for key, found in (("standard_errors", plain.standard_errors), ("z", plain.t_values)):
        assert found == pytest.approx(right["table_3_2"][key]["recomputed"], rel=1e-9)
    columns = right["table_3_3"]
    lasso = plain.refit(LinearModel(penalty=Lasso(2 * 67 * columns["lasso"]["glmnet_lambda"])))
    for fit, column in ((plain, columns["ls"]), (lasso, columns["lasso"])):
        assert fit.coefficients == pytest.approx(column["coefficients"]["recomputed"], abs=1e-9)
        assert [f"{b:.3f}" for b in fit.coefficients] == column["coefficients"]["published"]
        error = np.mean((y - fit.predict(x))[~train] ** 2)
        assert f"{error:.3f}" == column["test_error_and_its_se"]["published"][0]
    column = right["ridge_free_intercept"]
    ridge = plain.refit(LinearModel(penalty=Ridge(column["penalty"], scale=False)))
    assert ridge.coefficients == pytest.approx(column["recomputed"], abs=1e-10)
    assert ridge.effective_dof == pytest.approx(5 + 1)


def test_diabetes_lasso_path(reference):
    right, table = published(reference, "diabetes")
    x, y = table[:, :10].astype(float), table[:, 10].astype(float)
    lengths = np.linalg.norm(x - x.mean(axis=0), axis=0)

    def at(strength):
        model = LinearModel(penalty=Lasso(2 * np.sqrt(442) * strength))
        return model.fit(x, y).coefficients[1:] * lengths

    knots = right["knots_recomputed"]
    for knot in knots:
        assert at(knot["lambda"]) == pytest.approx(knot["coefficients"], abs=1e-7)
    between = np.convolve([knot["lambda"] for knot in knots], [0.5, 0.5], "valid")
    active = np.array([np.zeros(10), *(at(strength) != 0 for strength in between)])
    assert (np.diff(active, axis=0) @ np.arange(1, 11)).tolist() == right["lasso_moves"][
        "published"
    ]
