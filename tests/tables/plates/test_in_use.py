"""A plate with no concentrations, from the command."""

from curvefit_app.cli import main

PLATE = "450\n,1,2,3\nA,0.11,0.21,0.41\nB,0.12,0.25,0.42\n"


def test_the_command_asks_for_the_map_or_reads_the_grid_as_told(tmp_path, capsys):
    (path := tmp_path / "plate.csv").write_text(PLATE)
    assert main(["fit", str(path)]) == 1
    assert "--layout" in capsys.readouterr().err
    assert main(["read", str(path)]) == 0
    assert capsys.readouterr().out.splitlines()[:2] == ["Well,450", "A1,0.11"]
    assert main(["read", str(path), "--no-plate"]) == 0
    assert capsys.readouterr().out.splitlines()[1] == "A,0.11,0.21,0.41"


def test_a_method_keeps_reading_the_grid_as_a_table(tmp_path):
    (path := tmp_path / "plate.csv").write_text(PLATE)
    method = str(tmp_path / "grid.curvefit-method")
    assert main(["fit", str(path), "--no-plate", "--save-method", method]) == 0
    assert main(["fit", str(path), "--method", method]) == 0
