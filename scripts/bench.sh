#!/usr/bin/env bash
# Runs the benchmark. It needs a Docker engine, the docker program, and a machine that is otherwise idle.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

"$root/scripts/install.sh" build run
"$root/scripts/build.sh" >&2
"$build/loops" --home "$root" image build base --bootstrap --missing >&2
LOOPS_BUILD=$build exec python3 "$root/bench/main.py" "$@"
