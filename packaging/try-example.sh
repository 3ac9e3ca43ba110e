#!/bin/sh
# try-example DIR: takes the example to a finished branch, in a new home. Scripts stand in for the agents.
set -eu

share=$(dirname "$(readlink -f "$0")")
loops=$(readlink -f "$share/../../bin/loops")

if [ $# != 1 ] || [ "${1#-}" != "$1" ] || [ -e "$1" ]; then
    echo "Usage: $0 DIR, where DIR does not exist yet" >&2
    exit 2
fi

"$loops" init "$1" >/dev/null
LOOPS_HOME=$(readlink -f "$1")
export LOOPS_HOME
# Without a runtime the job would wait for one.
if "$loops" health | grep '^critical runtime' >&2; then
    rm -r "$LOOPS_HOME"
    echo "To do without Docker, install bubblewrap and python3, and set LOOPS_RUNTIME=local." >&2
    exit 1
fi
cd "$LOOPS_HOME"
cp -R "$share/examples/roles" "$share/examples/pre.json" "$share/examples/auto.json" .

# The user's own hooks, signing and ignore rules have no place in this commit.
plain_git() {
    GIT_CONFIG_GLOBAL=/dev/null git -c user.name=Example -c user.email=example@localhost "$@"
}
plain_git init --quiet --bare --initial-branch=main lengths.git
plain_git --git-dir=lengths.git --work-tree="$share/examples/lengths" add --all
plain_git --git-dir=lengths.git --work-tree="$share/examples/lengths" commit --quiet -m "Convert between lengths"

"$loops" run pre.json
git --no-pager --git-dir=lengths.git log --all --oneline --decorate
