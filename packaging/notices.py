"""Collect the licence of every library in a build, found from the files that went into it."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

HERE = Path(__file__).resolve().parent
Entry = tuple[str, str, str]  # PyInstaller's: the name in the build, the source and the kind
Notice = tuple[str, str, list[Path]]  # what is bundled, its licence in short, and the full texts

_LICENCE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_PREFACE = """Curvefit bundles the software below. Each has its licence in the folder of its name.

Qt and PySide6 are used, unchanged, under the GNU LGPL version 3. They are separate files in the
PySide6 and shiboken6 folders, which you may replace with your own builds. Their source code is at
https://download.qt.io/official_releases/, and that of the system libraries is in the source
packages named below.

"""


def write_licences(bundled: list[Entry], folder: Path) -> list[Entry]:
    """Fill the folder, and give its files as entries for the build."""
    sources = {os.path.realpath(source) for _, source, _ in bundled if source}
    python = Path(sys.base_prefix if os.name == "nt" else sysconfig.get_path("stdlib"))
    notices = [
        ("Curvefit", "MIT", [HERE.parent / "LICENSE"]),
        (f"Python {sys.version.split()[0]}", "PSF-2.0", [python / "LICENSE.txt"]),
        *sorted(_of_python_libraries(sources)),
        *sorted(_of_system_libraries(sources)),
    ]
    shutil.rmtree(folder, ignore_errors=True)
    for name, _, texts in notices:
        if not texts:
            raise SystemExit(f"{name} is bundled, but the text of its licence was not found.")
        (folder / name).mkdir(parents=True)
        for number, text in enumerate(texts, 1):
            # The number keeps apart a library's several files called LICENSE.
            file_name = f"{number} {text.name}" if len(texts) > 1 else text.name
            shutil.copy(text, folder / name / file_name)
    index = "".join(f"{name}: {terms}\n" for name, terms, _ in notices)
    (folder / "README.txt").write_text(_PREFACE + index, encoding="utf-8")
    files = filter(Path.is_file, folder.rglob("*"))
    return [(str("licences" / path.relative_to(folder)), str(path), "DATA") for path in files]


def _of_python_libraries(sources: set[str]) -> Iterator[Notice]:
    for library in metadata.distributions():
        files = [Path(str(file.locate())).resolve() for file in library.files or ()]
        # PyInstaller is always listed: its loader is inside each executable.
        if library.name != "pyinstaller" and sources.isdisjoint(map(str, files)):
            continue
        texts = [f for f in files if _LICENCE.match(f.name) and f.suffix not in (".py", ".pyc")]
        terms = library.metadata.get("License-Expression") or "see its text"
        if "LGPL-3.0" in terms:  # PySide6 comes without the text
            texts += sorted((HERE / "licences").glob("*GPL-3.0.txt"))
        if library.name == "typst":  # fonts are compiled into it, and it comes without their terms
            texts.append(HERE / "licences" / "typst-assets-NOTICE.txt")
        if texts:  # a library written in Rust, such as typst, lists its crates' licences here
            texts += [f for f in files if f.name.endswith(".cyclonedx.json")]
        yield f"{library.name} {library.version}", terms, texts


def _of_system_libraries(sources: set[str]) -> Iterator[Notice]:
    """A Linux build takes some libraries from the Debian or Ubuntu system that it is made on."""
    if sys.platform != "linux":
        return
    names = [f"*/{Path(s).name}" for s in sources if re.match(r"(/usr)?/lib\w*/.*\.so", s)]
    found = subprocess.run(["dpkg-query", "--search", *names], capture_output=True, text=True)
    for package in {line.split(":")[0] for line in found.stdout.splitlines()}:
        show = ["dpkg-query", "--show", "--showformat=${source:Package} ${source:Version}", package]
        own = Path("/usr/share/doc", package, "copyright")
        cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", own.read_text(errors="replace"))
        texts = [own, *filter(Path.is_file, map(Path, sorted(set(cited))))]
        yield package, f"see its text; source {subprocess.check_output(show, text=True)}", texts
