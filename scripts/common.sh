# shellcheck shell=bash disable=SC2034  # The scripts that source this use its variables.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$(cd "$root" && realpath -m "${LOOPS_BUILD:-build}")
loops=$build/loops

say() { printf '==> %s\n' "$*" >&2; }

# A path as the user would type it from where they are.
typed() { printf %q "${1/#"$PWD"\//./}"; }

die() {
    say "$*"
    exit 1
}

# A job to a core, but no more than the free memory holds at 1.5 GB each.
parallel_jobs() {
    local cores fitting
    cores=$(nproc)
    fitting=$(awk '/^MemAvailable:/ { print int($2 / 1500000) }' /proc/meminfo)
    echo $((fitting < 1 ? 1 : fitting < cores ? fitting : cores))
}
