#!/usr/bin/env bash
# check-system.sh [OS_RELEASE]: fails on a system that cannot build Agent Loops, before anything is installed.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

os_release=${1:-/etc/os-release}
supported="Debian 12 or later, or Ubuntu 24.04 or later"

field() { [[ ! -r $os_release ]] || sed -nE "s/^$1=[\"']?([^\"']*).*/\1/p" "$os_release"; }

# too_old WHAT
too_old() {
    say "$name is too old: $1"
    say "Agent Loops builds on $supported."
    die "On this system, run it in a container, with \`docker compose up -d\`. See docs/compose.md."
}

name=$(field PRETTY_NAME)
name=${name:-This system}

# Derivatives, such as Linux Mint, name the release that they are built on.
codename=$(field UBUNTU_CODENAME)
codename=${codename:-$(field DEBIAN_CODENAME)}
case ${codename:-$(field VERSION_CODENAME)} in
jammy) too_old "it has CMake 3.22, libgit2 1.1 and libcurl 7.81, and the build needs 3.25, 1.5 and 7.85." ;;
stretch | buster | bullseye | xenial | bionic | focal | kinetic)
    too_old "the build needs GCC 12, CMake 3.25, Boost 1.81, libgit2 1.5 and libcurl 7.85."
    ;;
esac

if [[ ! " $(field ID) $(field ID_LIKE) " =~ \ (debian|ubuntu)\  ]]; then
    say "$name is not supported: the build takes its libraries and scripts from Debian's packages."
    say "Going on. If it fails, use $supported, or run \`docker compose up -d\` here. See docs/compose.md."
fi

case $(uname -m) in
x86_64 | aarch64) ;;
*) say "Agent Loops is made for x86-64 and 64-bit Arm, and has not been tried on $(uname -m). Going on." ;;
esac
