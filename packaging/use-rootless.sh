#!/bin/sh
# use-rootless podman|docker: gives the service's user an engine of its own, in place of the machine's Docker.
# Run it as root; a second run changes nothing.
set -eu

name=agent-loops
home=/var/lib/agent-loops
# Debian keeps the scripts for rootless Docker in the last of these.
PATH=$PATH:/usr/sbin:/sbin:/usr/share/docker.io/contrib

fail() {
    echo "$*" >&2
    exit 1
}

case $#:${1-} in
1:podman) programs="podman newuidmap" socket=podman/podman.sock packages="podman" ;;
1:docker)
    programs="docker dockerd-rootless-setuptool.sh rootlesskit slirp4netns newuidmap"
    socket=docker.sock packages="docker.io rootlesskit"
    ;;
*)
    echo "Usage: $0 podman|docker" >&2
    exit 2
    ;;
esac

[ "$(id -u)" = 0 ] || fail "Run this as root: it changes the user $name."
uid=$(id -u $name 2>/dev/null) || fail "There is no user $name. Run $(dirname "$0")/set-up-service first."
for program in $programs; do
    command -v "$program" >/dev/null ||
        fail "$program is missing: apt install $packages uidmap slirp4netns dbus-user-session"
done
[ -z "$(ls -A $home/state/attempts 2>/dev/null)" ] ||
    fail "Sandboxes are running in the present engine. Run 'loops pause', and wait until they have ended."

as_user() { runuser -u $name -- env XDG_RUNTIME_DIR="/run/user/$uid" PATH="$PATH" "$@"; }
cd /

# A system user is given no subordinate ids, and an image's files need them.
if ! grep -qs "^$name:" /etc/subuid; then
    first=$(cat /etc/subuid /etc/subgid 2>/dev/null |
        awk -F: -v end=100000 '$2 + $3 > end { end = $2 + $3 } END { printf "%.0f", end }')
    usermod --add-subuids "$first-$((first + 65535))" --add-subgids "$first-$((first + 65535))" $name
fi
if id -nG $name | grep -qw docker; then
    gpasswd --delete $name docker >/dev/null
fi
# The engine keeps its images here, and they must not inherit the home's setgid bit.
as_user install -d -m 00700 $home/.local

loginctl enable-linger $name
systemctl start "user@$uid.service"
if [ "$1" = podman ]; then
    # Debian 12's Podman would choose vfs, which copies the whole image for each sandbox.
    storage=$home/.config/containers/storage.conf
    if [ ! -e $storage ] && [ ! -e $home/.local/share/containers/storage ]; then
        printf '[storage]\ndriver = "overlay"\n' | as_user sh -c "mkdir -p ${storage%/*} && cat >$storage"
    fi
    as_user systemctl --user --quiet enable --now podman.socket
else
    # The tool looks for the client beside its own scripts, and Debian keeps them apart.
    as_user mkdir -p $home/.local/bin
    as_user ln -sf "$(command -v docker)" "$(command -v dockerd-rootless.sh)" $home/.local/bin/
    as_user env PATH="$home/.local/bin:$PATH" dockerd-rootless-setuptool.sh install >/dev/null
fi

mkdir -p /etc/systemd/system/$name.service.d
cat >/etc/systemd/system/$name.service.d/rootless.conf <<END
[Unit]
Wants=user@$uid.service
After=user@$uid.service
END
as_user sed -i --follow-symlinks -e "\$a docker_host: unix:///run/user/$uid/$socket" -e '/^docker_host:/d' \
    $home/config/loops.yaml
sync
systemctl daemon-reload
systemctl try-restart $name.service
echo "The service now uses rootless $1. To check it: sudo -Hu $name loops doctor"
