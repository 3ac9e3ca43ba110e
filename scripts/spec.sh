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
[[ -n $runtime ]] || die "Agents need a sandbox. Install Docker (apt install docker.io) and join its group."
use_runtime

status=0
"$loops" run "$1" || status=$?
echo
"$loops" status
say "The board is $root/BOARD.md, and the work is in $root/results/."
if ((status == 3)); then
    say "The job needs you. Run the command that it names, and then start the daemon:"
    say "LOOPS_RUNTIME=$runtime $(typed "$loops") --home $(typed "$root") serve"
fi
exit "$status"
