# The self-contained application, for every platform. build.py runs this.

import re
import sys
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_submodules

sys.path.insert(0, SPECPATH)
from notices import write_licences

from curvefit_app.version import __version__

ROOT = Path(SPECPATH).parent
ASSETS = ROOT / "curvefit_app" / "assets"
ICON = None if sys.platform == "linux" else str(ASSETS / "icon.png")

# Libraries name these among their optional imports, and Curvefit never reaches them.
UNUSED_MODULES = """
    tkinter curses readline sqlite3 ssl _ssl pydoc_data setuptools pkg_resources
    pytest _pytest hypothesis mypy mpmath statsmodels sklearn lmfit joblib rich pygments click
    openpyxl odf xlwt xlrd pypdf defusedxml jinja2 pyarrow IPython cloudpickle dill
    scipy.stats scipy.signal scipy.ndimage scipy.io scipy.cluster scipy.odr scipy.datasets
    scipy.integrate
    numpy.distutils pandas.tests pandas.io.formats.style pandas.plotting._matplotlib
    matplotlib.pyplot matplotlib.tests matplotlib.testing
    pyqtgraph.examples pyqtgraph.opengl pyqtgraph.jupyter pyqtgraph.flowchart pyqtgraph.canvas
    PIL._avif PIL._webp PIL._imagingcms PIL._imagingft PIL.ImageTk PIL.ImageQt
    PySide6.QtNetwork PySide6.QtQml PySide6.QtQuick PySide6.QtUiTools PySide6.QtDBus
""".split()
UNUSED_FILES = re.compile(
    r"PySide6/(Qt/)?translations/|mpl-data/(sample_data|images)/"
    r"|mpl-data/fonts/ttf/.*(Oblique|Ita)"
    r"|/plugins/(egldeviceintegrations|generic|networkinformation|tls|xcbglintegrations)/"
    r"|/plugins/wayland-graphics|/plugins/imageformats/(?!(lib)?qsvg)"
    r"|q(eglfs|linuxfb|minimal|minimalegl|vkkhrdisplay|vnc|gtk3|tvirtualkeyboardplugin)\."
    r"|opengl32sw"
)


def is_used(entry):
    return not UNUSED_FILES.search(Path(entry[0]).as_posix())


def orphans_among(binaries):
    """The libraries that only the unused plug-ins needed, such as the whole of GTK."""

    def is_library(name, kind):
        loaded_by_name = "/plugins/" in name or Path(name).name.startswith("libpython")
        return kind == "BINARY" and not loaded_by_name

    libraries = {Path(n).name: source for n, source, kind in binaries if is_library(n, kind)}
    unread, needed = [s for n, s, kind in binaries if not is_library(n, kind)], set()
    while unread:
        names = {name for name, _ in get_imports(unread.pop())} & libraries.keys() - needed
        needed |= names
        unread += [libraries[name] for name in names]
    return libraries.keys() - needed


analysis = Analysis(
    [str(ROOT / "curvefit_app" / "__main__.py")],
    pathex=[str(ROOT)],
    # The assets include the report's template.
    datas=[(str(ASSETS), "curvefit_app/assets"), (str(ROOT / "docs"), "curvefit_app/assets/help")],
    hiddenimports=[*collect_submodules("curvefit_app"), *collect_submodules("chardet")],
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
    excludes=UNUSED_MODULES,
)
binaries = list(filter(is_used, analysis.binaries))
orphans = orphans_among(binaries) if sys.platform == "linux" else set()
binaries, datas = (
    [entry for entry in entries if is_used(entry) and Path(entry[0]).name not in orphans]
    for entries in (binaries, analysis.datas)
)
# This hook discards matplotlib's font cache, so every start and batch worker would rebuild it.
scripts = [script for script in analysis.scripts if script[0] != "pyi_rth_mplconfig"]
datas += write_licences([*analysis.pure, *binaries], Path(workpath) / "licences")

modules = PYZ(analysis.pure)
# Windows and macOS need a second executable with no console; macOS starts the last one listed.
consoles = {"curvefit": True} | ({} if sys.platform == "linux" else {"curvefit-window": False})
programs = [
    EXE(modules, scripts, exclude_binaries=True, name=name, console=console, icon=ICON)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, binaries, datas, name="curvefit")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Curvefit.app",
        icon=ICON,
        version=__version__,
        bundle_identifier="app.curvefit.Curvefit",
        info_plist={
            "CFBundleExecutable": "curvefit-window",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Curvefit project",
                    "CFBundleTypeExtensions": ["curvefit"],
                    "CFBundleTypeRole": "Editor",
                }
            ],
        },
    )
