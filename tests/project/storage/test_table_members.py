"""What was written in a table's cells survives Save and Open."""

from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset
from curvefit_app.project.project import Project
from curvefit_app.project.storage.project_file import load_project, save_project
from curvefit_app.tables.read import read_text


def test_written_text_is_saved(tmp_path):
    cells = ["1.1", "1.10", "007", "4D5", "−4E5", "20260304123456781", "n/a", "", "3"]
    table = read_text("g\ty\n" + "".join(f"{c}\t{i}\n" for i, c in enumerate(cells))).table
    save_project(Project.of(Analysis(Dataset(table))), path := tmp_path / "a.curvefit")
    column = load_project(path).analysis.table.columns[0]
    assert list(map(column.written, range(len(cells)))) == cells
    assert column.values[:4].tolist() == [1.1, 1.1, 7, 4e5]
