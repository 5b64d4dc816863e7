# The steps by which check.sh makes a Windows computer in the folder $work.
# shellcheck shell=bash
: "${work:?}"
site=$work/python/Lib/site-packages
windows_work="Z:${work//\//\\}"

export WINEPREFIX=$work/windows WINEDEBUG=-all LANG=C.UTF-8 LC_ALL=C.UTF-8
export WINEDLLOVERRIDES='mscoree,mshtml=;winemenubuilder.exe=d' # no .NET, browser or Linux menus
export USER='Zoë 李' # so that the profile, the temporary folder and the program have such a path
unset PYTHONDONTWRITEBYTECODE # or each of a batch's workers would compile the libraries again

install_debian_packages() {
  local sudo=() packages=(
    wine wine64 fonts-wine fonts-liberation fonts-noto-cjk gcc-mingw-w64-x86-64-win32 nsis xvfb
    xdotool python3-pip
  )
  command -v micromamba >/dev/null || { echo "Install micromamba first."; exit 1; }
  dpkg --status "${packages[@]}" &>/dev/null && return
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${packages[@]}"
}

copy_checkout() {
  mkdir "$work/source"
  git -C "$1" ls-files -z | tar -C "$1" --null -T - -c | tar -C "$work/source" -x
}

from_conda_forge() {
  micromamba create -y -q -r "$work/mamba" --platform win-64 -c conda-forge "$@"
}

install_windows_python() {
  from_conda_forge -p "$work/python" python=3.11
  rm -rf "$work/python/lib" # Wine ignores case, and would find this in place of Lib
  cp "$work/python/LICENSE_PYTHON.txt" "$work/python/LICENSE.txt" # where notices.py looks

  local wanted pip=(python3 -m pip install --quiet --no-warn-conflicts --no-compile --target "$site")
  mapfile -t wanted < <(python3 - "$work/source/pyproject.toml" <<'END'
import sys, tomllib
with open(sys.argv[1], "rb") as file:
    project = tomllib.load(file)["project"]
extras = project["optional-dependencies"]
print(*{*project["dependencies"], *extras["test"], *extras["bundle"]} - {"odfpy"}, sep="\n")
END
  )
  # pip would leave out what the libraries need on Windows alone, since it runs on Linux.
  "${pip[@]}" --platform win_amd64 --python-version 3.11 --only-binary=:all: \
    "${wanted[@]}" colorama tzdata pefile pywin32-ctypes defusedxml pytest-timeout
  "${pip[@]}" --no-deps odfpy # it has no wheel
  echo "$windows_work\\source" >"$site/curvefit.pth"
}

start_screen() {
  mkfifo "$work/display"
  Xvfb -displayfd 3 -screen 0 1400x900x24 -nolisten tcp -noreset 3>"$work/display" &
  # shellcheck disable=SC2034 # check.sh stops it
  screen=$!
  DISPLAY=:$(head -n 1 "$work/display")
  export DISPLAY
}

# Python under Wine can write to a pipe, but not to a file that the shell has opened.
windows_python() {
  WINEPATH="$windows_work\\python\\Library\\bin" wine "$work/python/python.exe" "$@" \
    </dev/null 2>&1 | cat
}

make_windows() {
  wine wineboot --init
  wineserver --wait
  wineserver --persistent # so that no later command has to wait for Windows to start
  wine winecfg -v win10
  wine_setting WineDbg ShowCrashDialog REG_DWORD 0
  # numpy needs functions that Wine's C library lacks, so Microsoft's goes beside each program.
  wine_setting DllOverrides ucrtbase REG_SZ native,builtin
  wine_setting DllOverrides mscms REG_SZ native,builtin
  # With no window manager, Wine would wait 2 s for one whenever a test closes a window.
  wine_setting 'AppDefaults\python.exe\X11 Driver' Managed REG_SZ N
  # Windows comes with fonts for Chinese and Japanese, which reports look for in this folder.
  cp /usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc "$WINEPREFIX/drive_c/windows/Fonts"
  add_missing_libraries
}

wine_setting() {
  wine reg add "HKCU\\Software\\Wine\\$1" /v "$2" /t "$3" /d "$4" /f </dev/null >/dev/null
}

# Stand-ins for three parts of Windows 10 that Wine 8 does not have.
add_missing_libraries() {
  local system=$WINEPREFIX/drive_c/windows/system32 version
  local sources=$work/source/packaging/wine compile=(x86_64-w64-mingw32-gcc -shared -o)
  rm -f "$system"/{bcryptprimitives,mscms,icuuc}.dll
  "${compile[@]}" "$system/bcryptprimitives.dll" "$sources/random_bytes.c" -ladvapi32
  "${compile[@]}" "$system/mscms.dll" "$sources/colour_profiles.c"

  # Qt calls ICU's functions by plain names. conda-forge's end in its version, so forward them.
  from_conda_forge -p "$work/icu" --no-deps icu
  version=$(basename "$work"/icu/Library/bin/icuuc[0-9]*.dll | tr -dc 0-9)
  cp "$work"/icu/Library/bin/icu{uc,dt}"$version".dll "$system"
  {
    echo EXPORTS
    x86_64-w64-mingw32-objdump -p "$site/PySide6/Qt6Core.dll" | grep -oiE '\bucnv_\w+' | sort -u |
      sed "s/.*/& = icuuc$version.&_$version/"
  } >"$work/icuuc.def"
  "${compile[@]}" "$system/icuuc.dll" "$work/icuuc.def"
}
