"""`curvefit fit` on bad data (status 1, one sentence) and under wrong usage (status 2)."""

import itertools

import pytest

from tests.support.fit_command import fit, fit_json, refusal, strict

GOOD = b"x,y,w\n1,2.1,1\n2,3.9,1\n3,6.2,2\n4,7.8,2\n"


@pytest.fixture
def saved(tmp_path):
    def save(content=GOOD):
        (path := tmp_path / "data.csv").write_bytes(content)
        return path

    return save


@pytest.mark.parametrize(
    ("content", "words", "named"),
    [
        (b"", [], "empty"),
        (bytes(range(256)) * 8, [], ""),
        (b"name,colour\nfox,red\nfrog,green\n", [], "numbers"),
        (b"x,y\n1,2\n", [], "Too few"),
        (b"x,y\n5,1\n5,2\n5,3\n", [], "x is constant"),
        (GOOD, ["--degree", 4], "x⁴"),
        (GOOD, ["--exclude", "1-4"], "no rows"),
        (GOOD, ["--range", "10:20"], "no rows"),
        (GOOD, ["--exclude", 5], "row 5"),
        (GOOD, ["--y", "mass"], "mass"),
        (GOOD, ["--x", 4], "4"),
        (GOOD, ["--terms", "x; 2*x"], "2·x"),
        (GOOD, ["--terms", "log(x - 1)"], "row 1"),
        (GOOD, ["--terms", "lgo(x)"], "lgo"),
        (GOOD, ["--start", "a=1"], "a"),
        (GOOD + b"5,9,-1\n", ["--weight-column", "w"], "row 5"),
        (GOOD + b"5,9,-1\n", ["--sigma-column", "w"], "row 5"),
        (b"x,y,who\n1,2,a\n2,3,b\n3,5,c\n", ["--x", "who"], "who"),
    ],
)
def test_bad_data_get_one_sentence(saved, content, words, named):
    assert named in refusal(saved(content), *words)


def test_a_missing_file_or_folder_is_named(saved, tmp_path):
    assert "absent.csv" in refusal(tmp_path / "absent.csv")
    assert "out.csv" in refusal(saved(), "--export", saved() / "out.csv")


@pytest.mark.parametrize("option", ["--export", "--save", "--save-method", "--report"])
def test_the_data_file_is_never_overwritten(saved, option):
    path = saved()
    assert fit(path, option, path)[0] in (1, 2)
    assert path.read_bytes() == GOOD


def test_blank_text_and_zero_sigma_cells_are_listed_with_their_reasons(saved):
    path = saved(GOOD + b"5,,1\n6,OVER,1\n7,14,0\n8,16.1,1\n")
    (entry,) = fit_json(path, "--sigma-column", "w")
    reasons = {row["row"]: row["reason"] for row in entry["skipped_rows"]}
    assert (entry["n"], list(reasons)) == (5, [5, 6, 7])
    assert "OVER" in reasons[6] and "σ" in reasons[7]


@pytest.mark.parametrize(
    "words",
    [
        "--colour red", "--degree 21", "--degree 1.5", "--degree two", "--model cubic",
        "--knots 3", "--weights 1/z", "--weights 1/x --sigma-column w", "--absolute-sigma",
        "--measured-y", "--lambda 2", "--penalty ridge --lambda -1", "--l1-ratio 2", "--level 95",
        "--range 5:1", "--range 5", "--at 1,2", "--export out.doc", "--model 4pl --penalty ridge",
    ],
)  # fmt: skip
def test_wrong_usage(saved, words):
    status, out, err = fit(saved(), *words.split())
    assert (status, out) == (2, "") and "error:" in err


def test_help_lists_the_options():
    status, out, _ = fit("--help")
    assert status == 0 and "--penalise-intercept" in out


@pytest.mark.parametrize("style", [[], ["--json"]])
@pytest.mark.parametrize("words", ["", "--degree 2", "--weights 1/x^2", "--penalty lasso"])
def test_extreme_and_flat_data_never_give_a_traceback(saved, words, style):
    shapes = [[2.1, 3.9, 6.2, 7.8, 10.1], [3] * 5, [0] * 5]
    for a, b, ys in itertools.product([1e-150, 1, 1e150], [1e-150, 1, 1e150], shapes):
        rows = "".join(f"{(i + 1) * a!r},{y * b!r}\n" for i, y in enumerate(ys))
        status, out, err = fit(saved(f"x,y\n{rows}".encode()), *words.split(), *style, "--at", a)
        assert (status, err) == (0, "") or (a != 1 and "too large or too small" in err)
        if style and not status:
            assert strict(out)["fits"][0]["predictions"][0]["y"] == pytest.approx(
                ys[0] * b, rel=0.1, abs=0
            )


def test_no_other_input_is_overwritten(saved, tmp_path):
    data, analysis, method = saved(), tmp_path / "p.curvefit", tmp_path / "m.json"
    (unknowns := tmp_path / "u.csv").write_text("Sample,Reading\nA,3.5\n")
    fit_json(data, "--save", analysis, "--save-method", method)
    before = [path.read_bytes() for path in (data, method, unknowns)]
    refusal(analysis, "--export", data)
    refusal(data, "--method", method, "--export", method)
    refusal(data, "--unknowns", unknowns, "--export", unknowns)
    assert [path.read_bytes() for path in (data, method, unknowns)] == before
    fit_json(data, "--method", method, "--save-method", method)
    fit_json(analysis, "--save", analysis)


@pytest.mark.parametrize("options", [("--export", "--report"), ("--save", "--save-method")])
def test_two_outputs_cannot_share_a_name(saved, tmp_path, options):
    path = tmp_path / "out.pdf"
    assert fit(saved(), options[0], path, options[1], path)[0] == 2
    assert not path.exists()


def test_one_reading_option_leaves_the_methods_others_in_force(saved, tmp_path):
    data, method = saved(), tmp_path / "m.json"
    fit_json(data, "--last-line", 4, "--save-method", method)
    assert fit_json(data, "--method", method, "--encoding", "utf-8")[0]["n"] == 3
