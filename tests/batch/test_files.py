import math
import tracemalloc
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from curvefit_app.batch.files import labels_of, stems_of
from curvefit_app.batch.run import files_in
from curvefit_app.batch.summary_table import BatchRow, BatchTable
from curvefit_app.export.csv_file import write_csv
from curvefit_app.export.formats import FORMATS


def test_a_folder_gives_its_data_files_in_the_order_people_count(tmp_path):
    data = ["Run1.txt", "run2.csv", "run10.csv", "SCAN", "std-curve.csv", "summary.csv", "t.xy"]
    others = [
        ".hidden.csv", "~$book.xlsx", "Thumbs.db", "notes.pdf", "photo.JPG", "run2.csv~",
        "assay.curvefit-method", "run2.curvefit", "older/run3.csv",
    ]  # fmt: skip
    (tmp_path / "older").mkdir()
    for name in data + others:
        (tmp_path / name).write_text("x,y\n1,2\n")
    assert [path.name for path in files_in([tmp_path])] == data


def test_named_files_keep_their_order_and_count_once(tmp_path):
    a, b, hidden = (tmp_path / name for name in ("a.csv", "b.csv", ".c.csv"))
    (tmp_path / "sub").mkdir()
    for path in (a, b, hidden):
        path.touch()
    assert files_in([b, hidden, tmp_path / "sub" / ".." / "b.csv", tmp_path]) == [b, hidden, a]


def test_labels_show_only_the_folders_that_differ(tmp_path):
    files = [tmp_path / "week" / name for name in ("mon/a.csv", "monday/a.csv", "a.csv")]
    assert labels_of(files) == ["mon/a.csv", "monday/a.csv", "a.csv"]
    assert labels_of(files[:1]) == ["a.csv"]


NAMES = st.sampled_from(["a", "A", "a (2)", "a-a", "summary", "é", "e\u0301", "長" * 80, "\udcff"])
LABELS = st.builds(
    lambda parts, ending: "/".join(parts) + ending,
    st.lists(NAMES, min_size=1, max_size=3),
    st.sampled_from([".csv", ".txt", ""]),
)


@given(st.lists(LABELS, max_size=12))
def test_every_export_has_a_name_of_its_own(labels):
    protected = ["A-curve.csv", "summary-unknowns.csv"]
    names = [stem + f.ending for stem in stems_of(labels, protected[:1]) for f in FORMATS.values()]
    folded = [name.lower().replace("e\u0301", "é") for name in names + protected]
    assert len(set(folded)) == len(folded)
    assert all(Path(name).name == name and len(name.encode()) <= 255 for name in names)


def test_rows_do_not_stay_in_memory(tmp_path):
    def peak(count):
        tracemalloc.start()
        table = BatchTable("Summary")
        for place in reversed(range(count)):
            cells = {f"b{i}": math.sqrt(place + i) for i in range(49)}
            table.add(place, [BatchRow(({"File": f"{place % 10:0100}"} | cells,), False)])
        with (tmp_path / "summary.csv").open("wb") as file:
            write_csv(table.finish()[0], ",", ".", file)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    # A row's cells take 3,000 bytes, and its place in the scratch file a few dozen.
    assert peak(4000) - peak(2000) < 2000 * 150
