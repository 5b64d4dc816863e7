"""`curvefit read`, and the messages for what cannot be read."""

import argparse

import pytest

from curvefit_app.cli import read as command
from curvefit_app.errors import CurvefitError
from curvefit_app.tables.read import read_file
from curvefit_app.tables.reading import ReadOptions


@pytest.fixture
def run(tmp_path, capsys):
    def run(text, *options):
        (path := tmp_path / "data.csv").write_text(text, "cp1252")
        command.configure(parser := argparse.ArgumentParser())
        assert command.run(parser.parse_args([str(path), *options])) == 0
        return capsys.readouterr()

    return run


def test_the_table_is_printed_plainly_and_the_account_apart(run):
    printed = run("Titel\nDatum;Masse\n;µg\n31.01.2026;1.234,5\n01.02.2026 12:00;n/a\n")
    assert printed.out == "Datum,Masse (µg)\n2026-01-31,1234.5\n2026-02-01T12:00:00,n/a\n"
    assert "decimal comma" in printed.err


def test_a_doubt_stops_it_until_an_option_settles_it(run):
    text = "x\ty\n1\t1,234\n2\t2,345\n"
    with pytest.raises(CurvefitError, match="--decimal comma"):
        run(text)
    assert run(text, "--decimal", "comma", "--delimiter", "tab").out == "x,y\n1,1.234\n2,2.345\n"


def test_a_doubt_about_another_column_leaves_it_as_text(run):
    printed = run("x,y,made\n1,2,03/04/2026\n2,4,05/04/2026\n")
    assert printed.out.endswith("2,4,05/04/2026\n")
    assert "--date-order" in printed.err


@pytest.mark.parametrize("options", [["--delimiter", "ab"], ["--table", "0"], ["--decimal", ";"]])
def test_wrong_usage(options, run):
    with pytest.raises(SystemExit, match="2"):
        run("x,y\n1,2\n", *options)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "empty"),
        ("x,y\n", {}, "no rows of data"),
        (bytes(range(256)) * 4, {}, "not a text file"),
        ("<html><table><tr><td>1", {}, "web page"),
        ("x,y\n1,2\n", {"encoding": "hex"}, "not the name of a text encoding"),
        ("x,y\n1,2\n", {"table": 2}, "no table 2"),
        ("x,y\n1,2\n", {"first_line": 9}, "no rows of data"),
    ],
)
def test_messages_name_the_cause(content, options, cause, tmp_path):
    path = tmp_path / "data.txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(CurvefitError, match=cause):
        read_file(path, ReadOptions(**options))


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(CurvefitError, match="No such file"):
        read_file(tmp_path / "gone.csv")
    with pytest.raises(CurvefitError, match="folder"):
        read_file(tmp_path)
