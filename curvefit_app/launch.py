"""The start of `curvefit-window`, which has no console in which to say what went wrong.

This imports only the standard library, since any other may be what is broken.
"""

import ctypes
import subprocess
import sys
import tempfile
import traceback
from contextlib import redirect_stderr, suppress
from pathlib import Path

from curvefit_app.version import __version__

_TITLE = "Curvefit could not start"
_ERROR_ICON_IN_FRONT = 0x10 | 0x10000


def main() -> int:
    """What the command would print as errors goes to a log, which is kept only after a failure."""
    # A file and not memory, so that it outlasts Qt ending the process.
    with (
        tempfile.NamedTemporaryFile(
            "w", 1, "utf-8", prefix="curvefit-", suffix=".log", delete=False, errors="replace"
        ) as file,
        redirect_stderr(file),
    ):
        print(f"Curvefit {__version__}", file=file)
        status = _status_of_command()
    log = Path(file.name)
    if status:
        reason = log.read_text(encoding="utf-8").strip().splitlines()[-1]
        show_failure(f"{reason}\n\nThe details are in {log}")
    else:
        with suppress(OSError):
            log.unlink()
    return status


def _status_of_command() -> int:
    try:
        from curvefit_app import cli

        return cli.main()
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 1
    except Exception:
        traceback.print_exc()
        return 1


def show_failure(text: str) -> None:
    """In the system's own message box, which needs no Qt."""
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, text, _TITLE, _ERROR_ICON_IN_FRONT)
    elif sys.platform == "darwin":
        alert = f'on run given\ndisplay alert "{_TITLE}" message (item 1 of given)\nend run'
        subprocess.run(["/usr/bin/osascript", "-e", alert, "--", text], check=False)
    else:
        print(f"{_TITLE}. {text}", file=sys.stderr)
