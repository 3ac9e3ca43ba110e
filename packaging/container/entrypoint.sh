#!/bin/sh
# Starts as root, makes the user agent-loops fit the home and the engine's socket, and runs the command as
# that user. So nobody has to look up an id, and the home's owner can edit its files from outside.
set -eu

name=agent-loops
home=/var/lib/agent-loops
socket=/var/run/docker.sock
spare_id=65532 # No account of the machine is likely to have it.

# Under a rootless engine, this container's root is an ordinary user, whose files must stay their own.
root_is_real() { grep -qE '^ *0 +0 ' /proc/self/uid_map; }

# take_from_root PART...: other files stay as they are, in case the wrong folder was mounted.
take_from_root() {
    for part; do
        [ ! -e "$home/$part" ] || chown -hR $spare_id:$spare_id "$home/$part"
    done
    chown $spare_id:$spare_id $home
}

# The entries go first, because ssh takes its folder from the first one that has the id.
fit_user() {
    uid=$(stat -c %u $home)
    gid=$(stat -c %g $home)
    sed -i -e "1i $name:x:$uid:$gid::$home:/bin/bash" -e "/^$name:/d" /etc/passwd
    sed -i -e "1i $name:x:$gid:" -e "/^$name:/d" -e '/^docker:/d' /etc/group
    [ ! -S $socket ] || echo "docker:x:$(stat -c %g $socket):$name" >>/etc/group
}

if ! mountpoint -q $home; then
    echo "Mount a folder or a volume at $home, or all work would be lost with this container." >&2
    exit 2
fi
if [ "$(id -u)" = 0 ]; then
    if [ "$(stat -c %u $home)" = 0 ] && root_is_real; then
        take_from_root queue results state BOARD.md
    fi
    # Root may have added a key since the last start.
    if [ "$(stat -c %u $home)" = $spare_id ]; then
        take_from_root config roles images schemas .ssh .gitconfig .docker
    fi
    fit_user
fi

loops init $home </dev/null >/dev/null # On a terminal it would ask questions.
[ -e $home/config/.env ] || as-daemon install -m 600 $home/config/.env.example $home/config/.env

# tini passes signals on, and reaps what git and ssh leave behind.
exec as-daemon tini -- "$@"
