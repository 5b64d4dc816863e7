"""The command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import atexit
import errno
import gc
import importlib
import io
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from curvefit_app.blas import always_one_thread
from curvefit_app.errors import CurvefitError
from curvefit_app.paths import expanded, typed_path
from curvefit_app.version import __version__

COMMANDS = {
    "fit": "fit a file and print the result",
    "read": "print a file's table as it was understood",
    "batch": "run a saved method over many files",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status: 0 done, 1 the data or the fit failed, 2 wrong usage."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # it was closed, or there is no console
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    always_one_thread()
    try:
        return _run(words)
    except CurvefitError as error:
        print(error, file=sys.stderr)
    except MemoryError:
        print("This computer does not have enough free memory for these data.", file=sys.stderr)
    except OSError as error:
        _report_system_fault(error)
    except KeyboardInterrupt:
        return 130
    return 1


def _run(words: list[str]) -> int:
    try:
        if words and words[0] in COMMANDS:
            return _subcommand(words[0], words[1:])
        return _window(words)
    finally:
        sys.stdout.flush()  # here, since a failure while Python exits could not be handled


def _report_system_fault(error: OSError) -> None:
    reason = str(error.strerror or error).lower()
    if error.filename:
        print(f"Cannot use {error.filename}: {reason}.", file=sys.stderr)
        return
    with suppress(OSError):  # drop what is left, which Python would try to write as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # A closed pipe only means that its reader, such as head, has had enough. Windows says EINVAL.
    if error.errno not in (errno.EPIPE, errno.EINVAL):
        print(f"Cannot write the output: {reason}.", file=sys.stderr)


def _subcommand(name: str, words: list[str]) -> int:
    atexit.register(gc.freeze)  # or Python searches everything once more as it exits
    # Searching new modules and results for garbage finds none, and takes a sixth of the time.
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        module = importlib.import_module(f"curvefit_app.cli.{name}")
        parser = argparse.ArgumentParser(prog=f"curvefit {name}", description=COMMANDS[name])
        module.configure(parser)
        parser.set_defaults(usage_error=parser.error)
        status: int = module.run(_parsed(parser, _joined_to_options(words)))
        return status
    finally:
        gc.set_threshold(*usual)


def _parsed(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Every path may be in quotes or very long, and each of several files may be a pattern."""
    parser.register("type", Path, typed_path)
    args = parser.parse_args(words)
    if "files" in args:
        args.files = [match for path in args.files for match in expanded(path)]
    return args


def _joined_to_options(words: list[str]) -> list[str]:
    """argparse takes -5:5, -1e-3 and -a*x for options; joined with = they are values."""
    joined: list[str] = []
    for word in words:
        dashed = word.startswith("-") and not word.startswith("--") and word != "-h"
        if dashed and joined and re.fullmatch(r"--[\w-]+", joined[-1]):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _window(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="curvefit",
        description="Open the Curvefit window.",
        epilog="with no window:\n"
        + "\n".join(f"  curvefit {name:6} {about}" for name, about in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="data files or a project"
    )
    parser.add_argument("--version", action="version", version=f"Curvefit {__version__}")
    paths = _parsed(parser, words).files
    screens = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):  # Qt would abort
        raise CurvefitError("There is no display for the window; `curvefit fit FILE` needs none.")
    gc.disable()  # it slows loading, and the window collects in its own time
    try:
        from curvefit_app.gui.application import run
    except ImportError as error:
        raise CurvefitError(f"The window needs a library that is missing: {error}.") from error
    return run(paths)
