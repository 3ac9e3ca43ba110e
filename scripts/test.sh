#!/usr/bin/env bash
# Builds everything with warnings as errors, then runs the unit tests and the end-to-end tests.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

"$root/scripts/install.sh" build run test
if [[ " $* " == *" --vm "* ]]; then
    "$root/scripts/install.sh" vm
    "$root/scripts/package.sh"
    LOOPS_BUILD=$build exec /usr/bin/python3 -m pytest --verbose "$root/tests/e2e" "$@"
fi

preset=()
[[ -f $build/build.ninja ]] || preset=(--preset release)
cmake -S "$root" -B "$build" "${preset[@]}" -DLOOPS_TESTS=ON -DLOOPS_WERROR=ON --log-level=WARNING
jobs=$(parallel_jobs)
cmake --build "$build" --parallel "$jobs"

if [[ " $* " == *" --agents "* ]]; then
    # One at a time: they share their downloads and their images.
    "$root/scripts/install.sh" agents
    LOOPS_BUILD=$build exec /usr/bin/python3 -m pytest --verbose "$root/tests/e2e" "$@"
fi

if [[ " $* " == *" --upgrade "* ]]; then
    "$root/scripts/install.sh" upgrade
    LOOPS_BUILD=$build exec /usr/bin/python3 -m pytest --verbose "$root/tests/e2e" "$@"
fi

if [[ " $* " == *" --cheats "* ]]; then
    "$root/scripts/install.sh" cheats
    LOOPS_BUILD=$build exec /usr/bin/python3 -m pytest --verbose "$root/tests/e2e" "$@"
fi

if [[ " $* " == *" --compose "* ]]; then
    "$root/scripts/install.sh" package compose
    LOOPS_BUILD=$build exec /usr/bin/python3 -m pytest --verbose "$root/tests/e2e" "$@"
fi

if [[ " $* " == *" --cluster "* ]]; then
    "$root/scripts/install.sh" vm
    # Installing this package would start a registry that listens on every address.
    PATH=$PATH:$build/registry/usr/bin
    if ! command -v docker-registry >/dev/null; then
        mkdir -p "$build/registry"
        (cd "$build/registry" && apt-get -qq download docker-registry && dpkg-deb --extract ./*.deb .)
    fi
    export LOOPS_TEST_PATIENCE=${LOOPS_TEST_PATIENCE:-900}
    LOOPS_BUILD=$build exec /usr/bin/python3 -m pytest --verbose "$root/tests/e2e" "$@"
fi

export TSAN_OPTIONS="suppressions=$root/tests/tsan.supp:${TSAN_OPTIONS-}"
status=0
ctest --test-dir "$build" --parallel "$jobs" --output-on-failure --no-tests=error || status=1
# Debian's pytest belongs to Debian's Python, which need not be the first on PATH.
LOOPS_BUILD=$build /usr/bin/python3 -m pytest --quiet --numprocesses $((jobs < 8 ? jobs + 1 : 8)) \
    --dist loadgroup "$root/tests/e2e" "$@" || status=1
exit "$status"
