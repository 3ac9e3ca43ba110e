#!/bin/sh
# `loops` for the machine outside: runs a command in the container that this checkout's compose.yaml started.
set -eu

checkout=$(readlink -f "$(dirname "$(readlink -f "$0")")/../..")
label=label=com.docker.compose

# The engine is asked directly, which is quicker than Compose and the same for both of its versions.
running=$(docker ps --filter status=running --filter $label.service=loops --filter $label.oneoff=False \
    --format '{{.ID}} {{.Label "com.docker.compose.project.working_dir"}}')
container=$(echo "$running" | while read -r id folder; do
    [ "$(readlink -f "$folder")" != "$checkout" ] || { echo "$id" && break; }
done)
if [ -z "$container" ]; then
    echo "loops: the daemon's container is not running. In $checkout, \`docker compose up -d\` starts it," \
        "and \`docker compose logs\` says why it stopped." >&2
    exit 1
fi

terminal=
[ ! -t 0 ] || [ ! -t 1 ] || terminal=--tty
exec docker exec --interactive $terminal --env TERM --env NO_COLOR --env LOOPS_PAGER --env LOOPS_THEME \
    "$container" loops "$@"
