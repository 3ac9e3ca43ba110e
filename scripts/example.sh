#!/usr/bin/env bash
# Takes a shipped spec through queue/ to a branch, in a home of its own that git ignores.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=scripts/runtime.sh
source "$root/scripts/runtime.sh"

export LOOPS_HOME=$root/example-home
origin=$LOOPS_HOME/lengths.git

has_key() {
    [[ -n ${!1-} ]] || grep -qsE "^(export +)?$1 *= *[\"']?[[:alnum:]]" "$root/config/.env"
}

# It starts afresh each time, with the checkout's settings and keys.
make_home() {
    rm -rf "$LOOPS_HOME"
    mkdir -p "$LOOPS_HOME"
    cp -a "$root/config" "$root/examples/roles" "$LOOPS_HOME"
    "$loops" init "$LOOPS_HOME" >/dev/null
}

make_origin() {
    # The user's own hooks, signing and ignore rules have no place in this commit.
    local git=(env GIT_CONFIG_GLOBAL=/dev/null git -c user.name=Example -c user.email=example@localhost)
    "${git[@]}" init --quiet --bare --initial-branch=main "$origin"
    git+=(--git-dir="$origin" --work-tree="$root/examples/lengths")
    "${git[@]}" add --all
    "${git[@]}" commit --quiet --message "Convert between lengths"
}

choose_spec() {
    spec=$root/examples/pre.json
    if [[ -z $runtime ]]; then
        say "The example's own scripts run as plain processes. Real agents need a sandbox."
        runtime=host
    elif has_key ANTHROPIC_API_KEY || has_key OPENAI_API_KEY || has_key OPENROUTER_API_KEY ||
        has_key GEMINI_API_KEY || has_key DEEPSEEK_API_KEY; then
        say "A provider key is set, so a model plans the example and real agents do it, for \$2 at most."
        spec=$root/examples/auto.json
    else
        say "No provider key is set, so scripts stand in for the agents, and no model is called."
        say "For real agents, put a key such as ANTHROPIC_API_KEY=... in config/.env. See docs/providers.md."
    fi
}

first_job() {
    "$loops" status --json | python3 -c '
import json, sys
print(*(job["id"] for job in json.load(sys.stdin)["jobs"]))'
}

"$root/scripts/install.sh" build run
"$root/scripts/build.sh"
make_home
make_origin
choose_runtime
choose_spec
use_runtime

log=$LOOPS_HOME/daemon.log
"$loops" serve 2>"$log" &
daemon=$!
trap 'kill "$daemon" 2>/dev/null; wait' EXIT

say "Dropping ${spec#"$root/"} into ${LOOPS_HOME#"$root/"}/queue/"
cp "$spec" "$LOOPS_HOME/queue/"
until job=$(first_job) && [[ -n $job ]]; do
    kill -0 "$daemon" 2>/dev/null || die "The daemon ended: $(cat "$log")"
    if cat "$LOOPS_HOME"/queue/rejected/*.error.txt 2>/dev/null; then
        die "The spec was rejected."
    fi
    sleep 0.2
done

status=0
"$loops" wait "$job" || status=$?
kill "$daemon"
wait "$daemon"
trap - EXIT

echo
cat "$LOOPS_HOME/BOARD.md"
echo
if ((status == 0)); then
    say "The branch job/$job is pushed to $(typed "$origin"):"
    git --no-pager --git-dir="$origin" log --reverse --stat --format='%n%h %s' "main..job/$job"
    echo
    say "Read the summary:  less $(typed "$LOOPS_HOME")/results/$job/SUMMARY.md"
fi
say "Look at the board: $(typed "$loops") --home $(typed "$LOOPS_HOME") status"
exit "$status"
