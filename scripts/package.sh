#!/usr/bin/env bash
# Builds the Debian package, for the release of Debian or Ubuntu that it runs on.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

"$root/scripts/install.sh" build package
"$root/scripts/build.sh"
cpack --config "$build/CPackConfig.cmake"
