"""Run `curvefit fit` in this process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout

from curvefit_app.cli import main


def fit(*words):
    """The exit status, and what went to stdout and stderr."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            status = main(["fit", *map(str, words)])
        except SystemExit as stop:
            status = stop.code
    return status, out.getvalue(), err.getvalue()


def strict(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def fit_json(*words):
    status, out, err = fit(*words, "--json")
    assert (status, err) == (0, "")
    return strict(out)["fits"]


def refusal(*words):
    """The one sentence with which the data or the fit fails."""
    status, out, err = fit(*words)
    assert (status, out, err.count("\n")) == (1, "", 1), err
    return err
