#!/bin/sh
# Makes the service's user and its home. Run it as root; a second run changes nothing.
set -eu

name=agent-loops
home=/var/lib/agent-loops
loops=$(readlink -f "$(dirname "$(readlink -f "$0")")/../../bin/loops")
PATH=$PATH:/usr/sbin:/sbin

if [ "$(id -u)" != 0 ]; then
    echo "Run this as root: it adds the user $name." >&2
    exit 1
fi

if ! getent passwd $name >/dev/null; then
    groupadd --system --force $name
    # An engine that is installed later takes this group for its socket.
    groupadd --system --force docker
    useradd --system --gid $name --groups docker --home-dir $home --no-create-home \
        --shell /usr/sbin/nologin --comment "Agent Loops" $name
fi

# What a member of the group makes in it belongs to the group too. An empty one may be a new mount.
if [ -z "$(ls -A --ignore=lost+found $home 2>/dev/null)" ]; then
    install -d -o $name -g $name -m 2770 $home
fi

cd /
if ! runuser -u $name -- test -w $home; then
    echo "$home is not $name's. To hand it over: chown -R $name: $home && chmod 2770 $home && $0" >&2
    exit 0
fi
runuser -u $name -- "$loops" init $home >/dev/null
if [ ! -e $home/config/.env ]; then
    runuser -u $name -- install -m 600 $home/config/.env.example $home/config/.env
fi
sync --file-system $home
