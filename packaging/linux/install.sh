#!/bin/sh
# Add Curvefit to this user's menu, and open .curvefit files with it. --remove takes it out again.
# The program itself stays in this folder.
set -eu
here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/curvefit.desktop
icon=$data/icons/hicolor/scalable/apps/curvefit.svg
type=$data/mime/packages/curvefit.xml
link=$HOME/.local/bin/curvefit

if [ "${1:-}" = --remove ]; then
  rm -f "$entry" "$icon" "$type"
  [ "$(readlink "$link")" != "$here/curvefit" ] || rm "$link"
  echo "Curvefit is out of the menu. To finish, delete $here."
else
  install -D -m 644 "$here/curvefit.svg" "$icon"
  install -D -m 644 "$here/curvefit.xml" "$type"
  mkdir -p "$data/applications" "$HOME/.local/bin"
  # A desktop entry escapes twice: once for the quotes, and once as for any of its values.
  quoted=$(printf %s "$here/curvefit" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
  { grep -v '^Exec=' "$here/curvefit.desktop" && printf 'Exec="%s" %%f\n' "$quoted"; } >"$entry"
  # A command of that name that is not a link is someone else's.
  if [ -L "$link" ] || [ ! -e "$link" ]; then ln -sfn "$here/curvefit" "$link"; fi
  echo "Curvefit is in the menu. If you move $here, run this again."
fi
update-mime-database "$data/mime" >/dev/null 2>&1 || true
update-desktop-database "$data/applications" >/dev/null 2>&1 || true
