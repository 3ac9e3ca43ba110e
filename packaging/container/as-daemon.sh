#!/bin/sh
# as-daemon COMMAND...: runs a command in the container as the daemon's user.
[ "$(id -u)" = 0 ] || exec "$@"
exec setpriv --reuid agent-loops --regid agent-loops --init-groups --no-new-privs -- "$@"
