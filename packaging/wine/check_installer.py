"""Install the Windows build under Wine, use it and uninstall it. check.sh runs this on Linux."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from check_bundle import DIST, check_contents
from main_job import Command, check_commands, command, expect, near, write_data
from screen import Screen, column_of, running, wait_for

WINDOWS = Path(os.environ["WINEPREFIX"])
PROFILE = WINDOWS / "drive_c/users" / os.environ["USER"]
PROGRAM = PROFILE / "AppData/Local/Programs/Curvefit"
SETTINGS = PROFILE / "AppData/Local/Curvefit"
SHORTCUT = PROFILE / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Curvefit.lnk"
DATA = WINDOWS / "drive_c/Läufe/Run [2]"
# Longer than NSIS's own strings, and with a name that must stay unexpanded.
OWN_PATH = ";".join(["%USERPROFILE%\\bin", *(f"C:\\tools\\number {n}" for n in range(100))])
SAMPLES = [float(10 + 9 * n) for n in range(88)]  # concentrations, along the plate's rows
TOO_OLD, IN_USE = 3, 4  # the installer's exit statuses


def wine(*words: object) -> int:
    line = ["wine", *map(str, words)]
    return subprocess.run(line, capture_output=True, timeout=600, cwd=DATA).returncode


def as_windows(path: Path) -> str:
    return "C:\\" + "\\".join(path.relative_to(WINDOWS / "drive_c").parts)


def registry(key: str) -> str:
    """The user's key and all below it, as the text of a .reg file."""
    (DATA / "key.reg").unlink(missing_ok=True)
    wine("reg", "export", f"HKCU\\{key}", "key.reg")
    return (DATA / "key.reg").read_text("utf-16")


def command_in(folder: Path) -> Command:
    run = command(Path(shutil.which("wine")), DATA, dict(os.environ))
    # The command would take a Linux path for one on its own drive.
    return lambda *words: run(
        folder / "curvefit.exe", *(as_windows(w) if isinstance(w, Path) else w for w in words)
    )


def write_plate() -> None:
    """Readings that lie exactly on a 4PL. The standards are in column 1, and the map says so."""
    header = ",".join(map(str, range(1, 13)))
    readings, names, levels = [f"OD,{header}"], [f"Sample,{header}"], [f"Conc,{header}"]
    for row, letter in enumerate("ABCDEFGH"):
        level, places = 1000 / 2**row, range(11 * row, 11 * row + 11)
        amounts = [level, *(SAMPLES[place] for place in places)]
        readings.append(letter + "".join(f",{0.1 + 2.9 / (1 + (200 / x) ** 1.2)}" for x in amounts))
        names.append(f"{letter},STD{row + 1}" + "".join(f",P{place}" for place in places))
        levels.append(f"{letter},{level}" + "," * 11)
    (DATA / "plate.csv").write_text("\n".join(readings))
    (DATA / "map.csv").write_text("\n".join([*names, "", *levels]))


def check_installing(installer: Path) -> None:
    wine("winecfg", "-v", "win81")
    expect(wine(installer, "/S") == TOO_OLD and not PROGRAM.exists(), "Windows 8.1 is refused")
    wine("winecfg", "-v", "win10")
    before = registry("Environment")
    expect(wine(installer, "/S") == 0 and SHORTCUT.exists(), "a silent install, in the Start menu")
    expect(registry("Environment") == before, "PATH is left alone unless asked for")
    for ending in (".csv", ".xlsx"):
        expect("Curvefit.Data" in registry(f"Software\\Classes\\{ending}"), f"Open with, {ending}")
    check_contents(PROGRAM)


def check_command(curvefit: Command) -> None:
    check_commands(curvefit, DATA)
    plate = "plate.csv", "--layout", "map.csv", "--model", "4pl"
    (fit,) = json.loads(curvefit("fit", *plate, "--json", "--save", "plate.curvefit"))["fits"]
    found = sorted(unknown["x"] for unknown in fit["unknowns"])
    expect(near(found, SAMPLES), "the command reads a plate's samples")


def check_places(curvefit: Command) -> None:
    share = WINDOWS / "dosdevices/unc/server/lab"
    # With the file's name this is 262 characters. Wine 8 cannot resolve a much longer path.
    deep = DATA / ("long" * 60)[: 248 - len(as_windows(DATA))]
    for what, folder, name in (
        ("a network path", share, r"\\server\lab"),
        ("a path over 260 characters", deep, as_windows(deep)),
    ):
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(DATA / "parabola.csv", folder)
        (folder / "~$parabola.csv").write_bytes(b"\x05owner")
        curvefit("batch", "all.curvefit-method", rf"{name}\*.csv", "--out", rf"{name}\out")
        expect(near(column_of(folder / "out/summary.csv", "b2"), [0.5]), f"a batch on {what}")


@contextmanager
def started(*words: object) -> Iterator[Screen]:
    screen = Screen(PROGRAM / "curvefit-window.exe", DATA, dict(os.environ))
    # Python under Wine cannot start if its output is a file.
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with running("wine", *words, cwd=DATA, **streams):
        try:
            yield screen
        finally:
            wine("taskkill", "/f", "/im", "curvefit-window.exe")
    wait_for(lambda: not screen.find("Curvefit"), "the window to go")
    shutil.rmtree(SETTINGS / "autosave", ignore_errors=True)  # or the next window would offer it


def export_from(screen: Screen, title: str) -> None:
    screen.press(title, "ctrl+e")
    screen.press("^Export", "Return")


def check_window(installer: Path) -> None:
    window = PROGRAM / "curvefit-window.exe"
    # Wine ignores a user's own file types, so a double click is checked in the registry.
    opening = json.dumps(f'"{as_windows(window)}" "%1"', ensure_ascii=False)  # quoted as in .reg
    for ending, kind in (
        (".curvefit", "Curvefit.Project"),
        (".curvefit-method", "Curvefit.Method"),
    ):
        declared = kind in registry(f"Software\\Classes\\{ending}")
        expect(declared and opening in registry(f"Software\\Classes\\{kind}"), f"the type {ending}")
    with started(window, "p.curvefit") as screen:
        export_from(screen, r"^p\b")
        found = column_of(DATA / "p-coefficients.csv", "Value")
        expect(near(found, [2, 3, 0.5]), "the window opens a project, and exports it")
        wait_for((DATA / "p-figure.png").exists, "the window's figure")
        expect(wine(installer, "/S") == IN_USE, "no upgrade while the window is open")
    with started(window, "all.curvefit-method", "parabola.csv") as screen:
        export_from(screen, "^parabola")
        found = column_of(DATA / "parabola-coefficients.csv", "Value")
        expect(near(found, [2, 3, 0.5]), "the window opens two files: a method and its data")
    with started(window, "plate.curvefit") as screen:
        export_from(screen, "^plate")
        found = sorted(column_of(DATA / "plate-unknowns.csv", "Conc"))
        expect(near(found, SAMPLES), "the window reads a plate's samples")

    library = PROGRAM / "_internal/PySide6/Qt6Widgets.dll"
    library.unlink()
    with started(window) as screen:
        wait_for(lambda: screen.find("^Curvefit could not start"), "a message box")
        logs = [path.read_text("utf-8") for path in PROFILE.rglob("curvefit-*.log")]
        expect(any("missing" in log for log in logs), "a missing DLL gives a message and a log")


def check_upgrading(installer: Path) -> None:
    preferences = (SETTINGS / "preferences.ini").read_bytes()
    (stale := PROGRAM / "_internal/earlier.dll").touch()
    expect(wine(installer, "/S", "/AddToPath") == 0 and not stale.exists(), "an upgrade")
    expect((SETTINGS / "preferences.ini").read_bytes() == preferences, "it keeps the preferences")
    found = registry("Environment")
    set_path(f"{OWN_PATH};{as_windows(PROGRAM)}")
    expect(found == registry("Environment"), "the command is added to a long PATH")


def check_uninstalling() -> None:
    (own := PROGRAM / "my notes.txt").touch()
    wine(PROGRAM / "uninstall.exe", "/S")  # it returns at once, and goes on as a copy of itself
    wait_for(lambda: list(PROGRAM.iterdir()) == [own], "the program's files, and no others, to go")
    expect(not SHORTCUT.exists() and "Curvefit" not in registry("Software"), "a clean uninstall")
    found = registry("Environment")
    set_path(OWN_PATH)
    expect(found == registry("Environment"), "PATH is as it was")


def set_path(text: str) -> None:
    wine("reg", "add", "HKCU\\Environment", "/v", "Path", "/t", "REG_EXPAND_SZ", "/d", text, "/f")


def check_portable() -> None:
    (archive,) = DIST.glob("*-portable.zip")
    with zipfile.ZipFile(archive) as portable:
        portable.extractall(DATA / "stick")
    curvefit = command_in(DATA / "stick/curvefit")
    (fit,) = json.loads(curvefit("fit", "parabola.csv", "--degree", "2", "--json"))["fits"]
    found = [coefficient["value"] for coefficient in fit["coefficients"]]
    expect(near(found, [2, 3, 0.5]), f"the portable zip ({archive.stat().st_size / 1e6:.0f} MB)")


def main() -> None:
    (installer,) = DIST.glob("curvefit-*.exe")
    sys.path.append(str(WINDOWS.parent / "python/Lib/site-packages"))  # for XlsxWriter
    DATA.mkdir(parents=True)
    write_data(DATA)
    write_plate()
    set_path(OWN_PATH)
    check_installing(installer)
    check_command(command_in(PROGRAM))
    check_places(command_in(PROGRAM))
    check_window(installer)
    check_upgrading(installer)
    check_uninstalling()
    check_portable()


if __name__ == "__main__":
    main()
