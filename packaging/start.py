"""Start Curvefit from a checkout, installing whatever it needs first.

    python3 packaging/start.py [ARGUMENTS]           the window; the arguments go to curvefit
    python3 packaging/start.py --test [ARGUMENTS]    the tests; the arguments go to pytest
    python3 packaging/start.py --bundle              build the self-contained application

This uses only the standard library, and everything from Python goes into .venv.
"""

import ctypes
import importlib.util
import json
import os
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = ENVIRONMENT / "curvefit-installed.json"

# What Qt links to, and the Debian or Ubuntu package that has it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11.so.6": "libx11-6",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libzstd.so.1": "libzstd1",
}
XCB_LIBRARIES = """
    cursor.so.0 icccm.so.4 image.so.0 keysyms.so.1 randr.so.0 render.so.0 render-util.so.0
    shape.so.0 shm.so.0 sync.so.1 util.so.1 xfixes.so.0 xkb.so.1
"""
WINDOW_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    **{f"libxcb-{name}": "libxcb-" + name.replace(".so.", "") for name in XCB_LIBRARIES.split()},
}
FONT_FOLDERS = ["/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"]


def main(arguments: list[str]) -> NoReturn:
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before anything has checked)
        sys.exit(f"Curvefit needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    first = arguments[0] if arguments else ""
    if first not in ("fit", "read", "batch", "-h", "--help", "--version"):
        provide_qt(QT_LIBRARIES | ({} if first == "--test" else WINDOW_LIBRARIES))
    if first == "--test":
        install({"test"})
        os.chdir(ROOT)
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        become("-m", "pytest", *arguments[1:])
    if first == "--bundle":
        install({"bundle"})
        become(str(ROOT / "packaging" / "build.py"), *arguments[1:])
    install(set())
    become("-m", "curvefit_app", *arguments)


def become(*arguments: str) -> NoReturn:
    command = [str(PYTHON), "-P", *arguments]  # -P: never import from the current folder
    if os.name == "nt":  # exec on Windows returns at once, and loses the exit status
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def install(extras: set[str]) -> None:
    """Do nothing if the last installation was of these same requirements."""
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = {"root": str(ROOT), "python": sys.version, "project": project}
    try:
        last = json.loads(STAMP.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        last = {}
    had = set(last.pop("extras", []))
    if last == wanted and extras <= had and PYTHON.exists():
        return
    say(f"Installing Curvefit's libraries in {ENVIRONMENT}. The first time takes a few minutes.")
    if not (PYTHON.exists() and run(PYTHON, "-P", "-c", "import pip", quiet=True)):
        make_environment()
    STAMP.unlink(missing_ok=True)
    names = sorted(extras | had)
    target = f".[{','.join(names)}]" if names else "."
    if not run(PYTHON, "-m", "pip", "install", "--quiet", "--editable", target):
        sys.exit("The libraries could not be installed: see pip's message above, and try again.")
    if os.name == "nt":
        name_checkout_relatively()
    run(PYTHON, "-m", "compileall", "-q", "curvefit_app")  # as pip does for the libraries
    STAMP.write_text(json.dumps(wanted | {"extras": names}), encoding="utf-8")


def name_checkout_relatively() -> None:
    """pip writes its path in UTF-8, which Python 3.11 reads in Windows' code page: Zoë breaks."""
    libraries = ENVIRONMENT / "Lib" / "site-packages"
    for pointer in libraries.glob("*.pth"):
        if pointer.read_bytes().strip() == str(ROOT).encode():
            pointer.write_text(os.path.relpath(ROOT, libraries), encoding="ascii")


def make_environment() -> None:
    if not importlib.util.find_spec("ensurepip"):  # Debian and Ubuntu package it separately
        package = f"python3.{sys.version_info.minor}-venv"
        install_from_system(["apt-get", "install", "-y", package], "Python's venv module")
    try:
        venv.create(ENVIRONMENT, clear=True, symlinks=os.name != "nt", with_pip=True)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"Cannot make {ENVIRONMENT}: {error}")


def provide_qt(libraries: dict[str, str]) -> None:
    """On Linux, Qt uses the system's own libraries and fonts."""
    if sys.platform != "linux":
        return
    missing = {name: package for name, package in libraries.items() if not loads(name)}
    fonts = (Path(folder).expanduser().rglob("*.[ot]t[fc]") for folder in FONT_FOLDERS)
    if not any(map(any, fonts)):
        missing["font(dejavusans)"] = "fonts-dejavu-core"
    if not missing:
        return
    if shutil.which("apt-get"):
        command = ["apt-get", "install", "-y", "--no-install-recommends", *missing.values()]
    elif manager := next(filter(shutil.which, ("dnf", "zypper")), None):
        provided = (name if "(" in name else f"{name}()(64bit)" for name in missing)
        command = [manager, "install", "-y", *provided]
    else:
        sys.exit(f"Qt needs {', '.join(missing)}. Install them, then start Curvefit again.")
    install_from_system(command, "some system libraries for Qt")


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_from_system(command: list[str], what: str) -> None:
    """Run the installation if that needs no password. Otherwise stop, and say what to type."""
    steps = [["apt-get", "update"], command] if command[0] == "apt-get" else [command]
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if run(*sudo, command[0], "--version", quiet=True):
        say(f"Installing {what}: {shlex.join(command)}")
        # One stale source fails the update, yet the packages may still be found.
        if [run(*sudo, *step) for step in steps][-1]:
            return
    typed = " && ".join(shlex.join([*sudo[:1], *step]) for step in steps)
    sys.exit(f"Curvefit needs {what}. Run this, then start it again:\n\n    {typed}\n")


def run(*command: object, quiet: bool = False) -> bool:
    """Whether it worked. What it prints goes to stderr, to keep Curvefit's own output clean."""
    output = subprocess.DEVNULL if quiet else sys.stderr
    try:
        return not subprocess.call(
            list(map(str, command)),
            cwd=ROOT,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    except OSError:
        return False


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
