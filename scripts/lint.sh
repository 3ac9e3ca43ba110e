#!/usr/bin/env bash
# Runs every linter, and fails at the end if any of them did.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

"$root/scripts/install.sh" build lint
cd "$root" || exit
failed=()

# check PATTERN... -- COMMAND...: runs the command on the files that match, new ones included.
check() {
    local patterns=()
    while [[ $1 != -- ]]; do
        patterns+=("$1")
        shift
    done
    shift
    local name=${1##*/} spread=()
    [[ $name != clang-tidy* ]] || spread=(--max-args=1 --max-procs="$(parallel_jobs)")
    say "$name"
    git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" |
        xargs --null --no-run-if-empty "${spread[@]}" "$@" || failed+=("$name")
}

check '*.cpp' '*.h' -- clang-format-22 --dry-run --Werror
check '*.sh' run .ci/run 'packaging/debian/p*' -- shellcheck --external-sources
check '*.py' -- /usr/bin/flake8
check '*.py' ':!:*tests/*' -- /usr/bin/mypy --strict --cache-dir=/dev/null
check '*.yaml' '*.yml' -- yamllint --strict --config-data '{extends: relaxed, rules: {line-length: {max: 120}}}'
check 'orchestrator/web/tsconfig.json' -- /usr/bin/tsc --project
# Only Debian's own node looks in that folder by itself.
NODE_PATH=/usr/share/nodejs check 'orchestrator/web/pages/*.js' -- /usr/bin/eslint --format unix

# clang-tidy needs each file's own compile command, which a unity build does not have.
cmake --preset dev --log-level=WARNING >/dev/null
# Parsing the standard library anew would take a third of its time for each file.
printf '#include <%s>\n' algorithm array chrono filesystem functional map memory optional set span stop_token \
    string string_view thread variant vector >build-dev/std.h
clang++-22 -std=c++20 -fpch-instantiate-templates -x c++-header build-dev/std.h -o build-dev/std.pch
check '*.cpp' -- clang-tidy-22 -p build-dev --quiet --extra-arg=-Wno-error \
    --extra-arg=-include-pch --extra-arg="$root/build-dev/std.pch" \
    --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics

((${#failed[@]} == 0)) || die "Failed: ${failed[*]}"
say "All linters passed"
