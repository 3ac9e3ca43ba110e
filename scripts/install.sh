#!/usr/bin/env bash
# install.sh GROUP...: installs the missing packages of those groups.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

declare -A packages=(
    [build]="g++ cmake ninja-build ccache pkgconf libarchive-dev libcli11-dev libcurl4-openssl-dev libfmt-dev
             libgit2-dev libsqlite3-dev libsqlitecpp-dev libyaml-cpp-dev nlohmann-json3-dev libboost-dev
             libexpat1-dev libncurses-dev libsystemd-dev zlib1g-dev libjs-chart.js libjs-marked node-dompurify
             libjs-highlight.js node-diff libcmark-gfm-dev libcmark-gfm-extensions-dev"
    [run]="git git-lfs openssh-client ca-certificates curl bubblewrap mmdebstrap uidmap make python3"
    [test]="doctest-dev busybox-static libfaketime nodejs python3-pytest python3-pytest-xdist tmux
            chromium chromium-driver python3-selenium python3-yaml python3-jsonschema gnupg openssl"
    [agents]="python3-pip"
    [upgrade]="libcpp-httplib-dev libbrotli-dev libssl-dev" # The first release builds on these.
    [cheats]="npm golang-go cargo"
    [vm]="qemu-system-x86 qemu-utils e2fsprogs"
    [package]="dpkg-dev file git"
    [compose]="docker-compose lintian"
    [lint]="git doctest-dev clang-22 clang-format-22 clang-tidy-22 shellcheck flake8 mypy yamllint node-typescript
            eslint"
)

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

is_present() {
    case $1 in
    libboost-dev) grep -qsE '^#define BOOST_LIB_VERSION "1_(8[1-9]|9[0-9])' /usr/include/boost/version.hpp ;;
    nodejs) command -v node >/dev/null ;;
    docker-compose) docker compose version &>/dev/null || is_installed "$1" ;;
    npm) [[ -x /usr/bin/npm ]] ;; # Other builds of Node bring their own.
    libcurl4-openssl-dev) pkgconf --exists libcurl 2>/dev/null ;; # Any of its TLS flavours will do.
    chromium*) grep -qs '^ID=ubuntu' /etc/os-release || is_installed "$1" ;; # There it is only a snap.
    *) is_installed "$1" ;;
    esac
}

# Shows only errors. With a terminal of its own, dpkg would mix them into its progress.
apt_get() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
        -o DPkg::Use-Pty=0 -o DPkg::Options::=--force-confold "$@" >/dev/null
}

missing=()
for group; do
    for package in ${packages[$group]}; do
        is_present "$package" || missing+=("$package")
    done
done
((${#missing[@]})) || exit 0

if ! command -v apt-get >/dev/null; then
    say "There is no apt here. Going on in the hope that you have your system's match for: ${missing[*]}"
    exit 0
fi
((EUID == 0)) || command -v sudo >/dev/null || die "There is no sudo. Run this once as root: $0 $*"

say "Installing ${missing[*]}"
apt_get update || say "Some package lists could not be updated."

# Debian 12 has a recent enough Boost only under a name of its own.
boost=$(LC_ALL=C apt-cache policy libboost-dev | awk '/Candidate:/ { print $2 }')
if dpkg --compare-versions "$boost" lt 1.81; then
    missing=("${missing[@]/#libboost-dev/libboost1.81-dev}")
fi
# The parts of qemu must be of one release.
if [[ $(dpkg-query --show --showformat='${Version}' qemu-utils 2>/dev/null) == *~bpo* ]]; then
    backports=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)-backports
    missing=("${missing[@]/#qemu-system-x86/qemu-system-x86/$backports}")
fi
apt_get install --yes --no-install-recommends --no-remove "${missing[@]}" ||
    die "Could not install, or not without removing something of yours: ${missing[*]}"
