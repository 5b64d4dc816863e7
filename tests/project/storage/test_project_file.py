import json
import struct
import tracemalloc
import zipfile
from contextlib import suppress
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curvefit_app.analysis.examples import EXAMPLES, open_example
from curvefit_app.analysis.outcome import analyse
from curvefit_app.errors import CurvefitError
from curvefit_app.export.json_file import results_json
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.dataset import Dataset
from curvefit_app.project.editing.edits import exclude, remove_rows, rename_column
from curvefit_app.project.loading.opening import blank_analysis, open_file
from curvefit_app.project.project import Project
from curvefit_app.project.records import Amendment
from curvefit_app.project.storage.project_file import load_project, save_project
from curvefit_app.tables.reading import ReadOptions
from curvefit_app.tables.table import Column, Table
from tests.support.saved_examples import ANALYSIS, PROJECT, SAVED, contents

KEPT = SAVED / "every_field.curvefit"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("saved") / "work.curvefit"


def members(path=KEPT):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def with_manifest(path, **changes):
    manifest = json.loads(members()["project.json"]) | changes
    return packed(path, members() | {"project.json": json.dumps(manifest)})


def refusal(path):
    with pytest.raises(CurvefitError) as caught:
        load_project(path)
    assert path.name in str(caught.value) and "\n" not in str(caught.value)
    return str(caught.value)


def test_a_version_1_file_still_opens():
    assert contents(load_project(KEPT)) == contents(PROJECT)


def test_a_field_that_a_version_1_file_leaves_out_keeps_its_meaning(path):
    settings = {"x": ["time"], "y": ["σ"], "fit": {"penalty": {"kind": "elastic-net"}}}
    analysis = load_project(with_manifest(path, settings=settings, view={})).analysis
    assert msgspec.structs.astuple(analysis.settings.fit.penalty)[1:] == (None, 0.5, True, False)
    fit, settings = analysis.settings.fit, analysis.settings
    assert (fit.model.kind, fit.model.intercept, fit.level) == ("polynomial", True, 0.95)
    assert (fit.weighting.kind, settings.columns.time_unit, settings.readings.alpha) == (
        "none",
        "s",
        0.01,
    )


def test_the_format_is_as_documented(path):
    save_project(PROJECT, path)
    files = members(path)
    assert json.loads(files["project.json"])["version"] == 2
    times = struct.unpack("<3d", files["columns/0.f64"])
    assert times == (1.7e9, 1.7e9 + 60, 1.7e9 + 120.5)
    assert struct.unpack("<2i", files["excluded.i32"]) == (0, 2)
    assert json.loads(files["columns/3.jsonl"]) == ["=1+1", 'a\n"b"']


def test_several_analyses_with_cells_excluded_and_columns_renamed(path):
    first = rename_column(exclude(ANALYSIS, np.array([1]), True, "twice"), 1, "dose")
    first = replace(first, amendments=(Amendment((1, 2), "twice", 5.0, 0.5),))
    project = Project((first, open_example("decay"), first.with_options(degree=3)), current=1)
    save_project(project, path)
    assert contents(found := load_project(path)) == contents(project)
    assert found.analyses[0].dataset is found.analyses[2].dataset


@pytest.mark.parametrize("key", [key for key in EXAMPLES if key != "plate"])  # it has no fit yet
def test_a_reopened_sample_gives_the_same_results(key, path):
    save_project(Project.of(analysis := open_example(key)), path)
    assert contents(load_project(path)) == contents(analysis)
    assert results_json(analyse(load_project(path).analysis)) == results_json(analyse(analysis))


def test_unfinished_work_is_kept(path):
    analysis = blank_analysis().with_model(kind="formula", options={"formula": "a*("})
    analysis = analysis.with_weighting(kind="column").with_settings(y=()).with_view(title="\ud83d")
    save_project(Project.of(analysis), path)
    assert contents(load_project(path)) == contents(analysis)


def test_a_large_table(path):
    count = 600_000
    codes = (np.arange(count) % 10_000).astype(np.int32)
    labels = Column("id", np.full(count, np.nan), "text", "", codes, tuple(map(str, range(10_000))))
    values = np.random.default_rng(0).normal(size=count)
    save_project(Project.of(Analysis(Dataset(Table((Column("x", values), labels))))), path)
    x, found = load_project(path).analysis.table.columns
    assert np.array_equal(x.values, values) and np.array_equal(found.codes, codes)
    assert found.texts == labels.texts


def test_the_text_of_a_removed_row_is_not_in_the_file(path):
    save_project(Project.of(analysis := remove_rows(ANALYSIS, np.array([1, 2]))), path)
    assert members(path)["columns/3.jsonl"] == b'["a\\n\\"b\\""]\n'
    assert not any(b"OVER" in data for data in members(path).values())
    assert contents(load_project(path)) == contents(analysis)


def test_a_renamed_project_is_known_by_its_contents(tmp_path):
    (renamed := tmp_path / "work.zip").write_bytes(KEPT.read_bytes())
    assert contents(open_file(renamed, ReadOptions())[0].analysis) == contents(PROJECT)


def test_what_could_not_be_opened_is_not_saved(path):
    path.write_bytes(b"earlier")
    with pytest.raises(CurvefitError, match="nowhere"):
        save_project(Project.of(ANALYSIS.with_settings(x=("nowhere",))), path)
    with pytest.raises(CurvefitError):
        save_project(
            Project.of(ANALYSIS.with_dataset(table=Table(ANALYSIS.table.columns * 2))), path
        )
    assert path.read_bytes() == b"earlier"


def test_a_newer_version(path):
    assert "newer version" in refusal(with_manifest(path, version=3, more={}))


def test_other_files(path, tmp_path):
    for data in (b"", b"x,y\n1,2\n", (SAVED / "every_field.curvefit-method").read_bytes()):
        path.write_bytes(data)
        assert "not a Curvefit project" in refusal(path)
    assert "not a Curvefit project" in refusal(packed(path, {"other.txt": "a"}))
    assert "no such file" in refusal(tmp_path / "missing.curvefit")
    refusal(tmp_path)


def test_a_file_cut_short(path):
    data = KEPT.read_bytes()
    for length in range(1, len(data), 13):
        path.write_bytes(data[:length])
        assert "cut short" in refusal(path)


def test_a_changed_byte_never_gives_other_data(path):
    data, wanted = KEPT.read_bytes(), contents(PROJECT)
    for place in range(0, len(data), 3):
        path.write_bytes(data[:place] + bytes([data[place] ^ 1 << place % 8]) + data[place + 1 :])
        with suppress(CurvefitError):
            assert contents(load_project(path)) == wanted


@pytest.mark.parametrize("name", members())
def test_a_part_that_is_missing_or_short(name, path):
    refusal(packed(path, {key: data for key, data in members().items() if key != name}))
    assert "damaged" in refusal(packed(path, members() | {name: members()[name][:-4]}))


@pytest.mark.parametrize(
    "changes",
    [
        {"version": "1"},
        {"row_count": 2},
        {"run": "print(1)"},
        {"settings": {"x": ["nowhere"]}},
        {"settings": {"fit": {"level": 95}}},
        {"settings": {"fit": {"model": {"kind": "os.system"}}}},
        {"settings": {"fit": {"model": {"options": {"degree": 10**9}}}}},
        {"settings": {"fit": {"penalty": {"strength": -1}}}},
        {"view": {"x_limits": [0, float("nan")]}},
        {"computed": [{"name": "twice", "formula": "__import__('os').getcwd()"}]},
        {"computed": [{"name": "twice", "formula": "2*nowhere"}]},
        {"unknowns": [{"dilution": 0}]},
    ],
    ids=str,
)
def test_impossible_settings(changes, path):
    assert "damaged" in refusal(with_manifest(path, **changes))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("excluded.i32", struct.pack("<2i", 2, 0)),
        ("excluded.i32", struct.pack("<2i", 0, 3)),
        ("columns/3.i32", struct.pack("<3i", 0, 1, 2)),
        ("columns/0.f64", struct.pack("<3d", 0, 1, float("inf"))),
        ("columns/3.jsonl", b"[1, 2]\n"),
        ("project.json", b"[" * 100_000),
    ],
    ids=range(6),
)
def test_impossible_data(name, data, path):
    assert "damaged" in refusal(packed(path, members() | {name: data}))


def places(value):
    keys = value if isinstance(value, dict) else range(len(value) * isinstance(value, list))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


ODD = [None, True, -1, 0, 10**30, 10**400, float("nan"), "", "time", "\ud800", [], {}, [[]]]


@settings(max_examples=150)
@given(st.data(), st.booleans())
def test_any_value_in_any_field_opens_or_is_refused(path, data, is_version_1):
    save_project(PROJECT, path)
    files = members(KEPT if is_version_1 else path)
    manifest = json.loads(files["project.json"])
    holder, key = data.draw(st.sampled_from(list(places(manifest))))
    holder[key] = data.draw(st.sampled_from(ODD))
    try:
        project = load_project(packed(path, files | {"project.json": json.dumps(manifest)}))
    except CurvefitError as error:
        assert path.name in str(error)
    else:
        save_project(project, path)
        assert repr(contents(load_project(path))) == repr(contents(project))


def declaring(path, name, size):
    """The archive's directory gives another size for one member."""
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.rindex(name.encode()) - 46 + 24, size)
    path.write_bytes(data)
    return path


def test_zip_bombs_are_refused_without_unpacking(path):
    zeros = members() | {"columns/0.f64": bytes(50_000_000)}
    bombs = [
        (lambda: declaring(packed(path, members()), "columns/0.f64", 4_100_000_000), "4 GB"),
        (lambda: with_manifest(path, row_count=10**9), "20,000,000 rows"),
        (lambda: with_manifest(path, row_count=10**7), "damaged"),
        (lambda: packed(path, zeros), "damaged"),
        (lambda: declaring(path, "columns/0.f64", 24), "damaged"),
        (lambda: packed(path, members(), zipfile.ZIP_BZIP2), "damaged"),
    ]
    for make, words in bombs:
        make()
        tracemalloc.start()
        message = refusal(path)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert words in message and peak < 5_000_000
