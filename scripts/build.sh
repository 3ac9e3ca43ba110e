#!/usr/bin/env bash
# Builds the two programs. A build folder that is configured already keeps its settings.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

"$root/scripts/install.sh" build
if [[ ! -f $build/build.ninja ]]; then
    say "Building for the first time, which takes a few minutes"
    cmake -S "$root" -B "$build" --preset release --log-level=WARNING >/dev/null
fi
cmake --build "$build" --parallel "$(parallel_jobs)" --target loops loops-guest

# The checkout is a home too, and its settings and roles name these for editors.
if [[ -w $root ]]; then
    mkdir -p "$root/schemas"
    for kind in spec settings role; do
        "$loops" schema $kind >"$root/schemas/$kind.json"
    done
fi
