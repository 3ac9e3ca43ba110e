#!/usr/bin/env bash
# Builds the Debian package, for the release of Debian or Ubuntu that it runs on.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

"$root/scripts/install.sh" build package
"$root/scripts/build.sh"
cpack --config "$build/CPackConfig.cmake"

# The checkout is also a home, so these may have been edited only for use here.
mapfile -t shipped < <(grep '^[^#]' "$root/cmake/shipped.txt")
if edited=$(git -C "$root" diff --name-only HEAD -- "${shipped[@]}" 2>/dev/null) && [[ -n $edited ]]; then
    say "The package has your edits as its defaults: ${edited//$'\n'/ }"
fi
