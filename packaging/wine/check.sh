#!/usr/bin/env bash
# The Windows version, checked under Wine on Debian 12: the tests, the bundle and the installer.
#
#   bash packaging/wine/check.sh [ARGUMENTS FOR PYTEST]
#
# It needs micromamba, and 4 GB in a temporary folder that is removed if all goes well. Set
# CURVEFIT_REFERENCE_DATA to include the tests against outside data.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d -t curvefit-wine-XXXXXX)
# shellcheck source=packaging/wine/setup.sh
. "$checkout/packaging/wine/setup.sh"

finish() {
  local status=$?
  [ -z "${screen:-}" ] || { wineserver -k || true; wineserver -w; kill "$screen"; }
  if [ "$status" = 0 ]; then
    rm -rf "$work"
    echo "All checks passed under Wine, in $SECONDS s."
  else
    echo "Failed after $SECONDS s. What was built is in $work."
  fi
}
trap finish EXIT
stage() { echo "== $1 (at $SECONDS s)"; }

stage "Setting up"
if [ -n "${CURVEFIT_REFERENCE_DATA:-}" ]; then
  CURVEFIT_REFERENCE_DATA=Z:$(realpath "$CURVEFIT_REFERENCE_DATA") # Wine's drive for Linux's files
fi
install_debian_packages
copy_checkout "$checkout"
install_windows_python
start_screen
make_windows
cd "$work/source"

stage "Tests"
# Under Wine, toolbar buttons cannot be clicked on Qt's offscreen platform.
tests_passed=true
WINEQT_QPA_PLATFORM=windows windows_python -m pytest -rfEs --timeout=600 "$@" || tests_passed=false

stage "Bundle"
windows_python -m PyInstaller --noconfirm --log-level WARN packaging/curvefit.spec
cp "$work/python/ucrtbase.dll" dist/curvefit/ # see make_windows

stage "Installer and portable zip"
PYTHONPATH=. python3 packaging/build.py --pack-for-windows

stage "Installing, using and uninstalling"
PYTHONPATH=packaging python3 packaging/wine/check_installer.py
$tests_passed || { echo "Some tests failed: see above."; exit 1; }
