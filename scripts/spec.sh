#!/usr/bin/env bash
# spec.sh SPEC: takes the user's spec to its end, with the checkout as the home.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=scripts/runtime.sh
source "$root/scripts/runtime.sh"

"$root/scripts/install.sh" build run
"$root/scripts/build.sh"
export LOOPS_HOME=$root
"$loops" check "$1"
choose_runtime
[[ -n $runtime ]] || die "Agents need a sandbox."
use_runtime

status=0
"$loops" run "$1" || status=$?
say "The board is $(typed "$root/BOARD.md")."
if ((status == 3)); then
    program="$(typed "$loops") --home $(printf %q "$root")"
    say "The job needs you. Run the command that it names, in which \`loops\` is: $program"
    say "Then the daemon takes it on from there: LOOPS_RUNTIME=$runtime $program serve"
fi
exit "$status"
