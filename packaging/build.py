"""Build the self-contained application in dist/. Run it as: python3 packaging/start.py --bundle"""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from curvefit_app.version import __version__

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
DIST = ROOT / "dist"


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), cwd=ROOT, check=True)


def pack_for_linux(name: str) -> Path:
    folder = DIST / "curvefit"
    # Qt comes without debugging symbols, and strip can ruin the patched libraries in *.libs.
    libraries = (path for path in folder.rglob("*.so*") if not path.is_symlink())
    spared = re.compile(r"\.libs/|PySide6/|shiboken6/")
    run("strip", "--strip-unneeded", *(p for p in libraries if not spared.search(str(p))))
    shutil.copytree(HERE / "linux", folder, dirs_exist_ok=True)
    shutil.copy(ROOT / "resources" / "icon.svg", folder / "curvefit.svg")
    (folder / "licences").symlink_to("_internal/licences")
    return Path(shutil.make_archive(str(DIST / name), "gztar", DIST, folder.name))


def pack_for_windows(name: str) -> Path:
    """The installer, and beside it a zip that runs from any folder."""
    folder, installer = DIST / "curvefit", DIST / f"{name}.exe"
    shutil.make_archive(str(DIST / f"{name}-portable"), "zip", DIST, folder.name)
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS", "makensis.exe")
    with tempfile.TemporaryDirectory() as scratch:
        top_files = Path(scratch, "top_files.nsh")
        names = [path.name for path in folder.iterdir() if path.is_file()]
        top_files.write_text("".join(f'Delete "$INSTDIR\\{each}"\n' for each in names))
        run(
            shutil.which("makensis") or usual,
            "-V2",
            "-WX",
            f"-DVERSION={__version__}",
            f"-DBUNDLE={folder}",
            f"-DTOP_FILES={top_files}",
            f"-DOUTPUT={installer}",
            HERE / "windows" / "curvefit.nsi",
        )
    return installer


def pack_for_macos(name: str) -> Path:
    image = DIST / f"{name}.dmg"
    run(
        "hdiutil", "create", "-ov", "-volname", "Curvefit", "-srcfolder", "dist/Curvefit.app", image
    )
    return image


def main() -> None:
    if sys.argv[1:] == ["--pack-for-windows"]:  # a bundle made under Wine, packed by Linux's NSIS
        made = pack_for_windows(f"curvefit-{__version__}-windows-amd64")
    else:
        run(sys.executable, "-m", "PyInstaller", "--noconfirm", "--clean", HERE / "curvefit.spec")
        system, pack = {
            "linux": ("linux", pack_for_linux),
            "win32": ("windows", pack_for_windows),
            "darwin": ("macos", pack_for_macos),
        }[sys.platform]
        made = pack(f"curvefit-{__version__}-{system}-{platform.machine().lower()}")
    print(f"Built {made} ({made.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    main()
