"""The manual's examples run, as do those of the released manual, and its links lead somewhere."""

import re
import shlex
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from curvefit_app.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RELEASED = sorted((ROOT / "tests" / "data" / "released_examples").glob("*.md"))


def examples(page):
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", page.read_text("utf-8"), re.S):
        lines = block.replace("\\\n", " ").splitlines()
        commands = [line for line in lines if line.startswith("curvefit ")]
        yield from [("python", block)] if language == "python" else [("sh", c) for c in commands]


@pytest.mark.parametrize(
    "page", [p for p in PAGES + RELEASED if any(examples(p))], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "curvefit_app" / "assets" / "samples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in examples(page):
        if language == "python":
            exec(text, names)
        else:
            words = shlex.split(re.split(r" [>|] ", text)[0], comments=True)[1:]
            assert main(words) == 0, f"{text}\n{capsys.readouterr().err}"


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_commands_page_lists_every_option(capsys):
    with suppress(SystemExit):
        main(["fit", "--help"])
    option = re.compile(r"--[a-z][a-z0-9-]*")
    usage = capsys.readouterr().out.split("\n\n")[0]
    offered = set(option.findall(usage))
    assert "--model" in offered
    assert offered <= set(option.findall((ROOT / "docs" / "command.md").read_text("utf-8")))
