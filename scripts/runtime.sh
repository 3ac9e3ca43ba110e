# shellcheck shell=bash disable=SC2154  # Sourced after common.sh.
# The daemon never falls back from one runtime to another. ./run does, and says so.

# The value of a top-level key in the checkout's settings.
setting() {
    sed -nE "s/^$1:[[:space:]]*[\"']?([^[:space:]\"'#]*).*/\1/p" "$root/config/loops.yaml"
}

engine_socket() {
    local host
    host=$(setting docker_host)
    host=${host:-${DOCKER_HOST:-unix:///var/run/docker.sock}}
    echo "${host#unix://}"
}

engine_answers() {
    curl --silent --fail --max-time 10 --noproxy '*' --output /dev/null \
        --unix-socket "$(engine_socket)" http://localhost/_ping
}

docker_advice() {
    local socket join
    socket=$(engine_socket)
    join="sudo usermod -aG docker $(id -un)"
    if [[ ! -e $socket ]]; then
        echo "run this and log in again: sudo apt install docker.io && $join"
    elif [[ ! -w $socket ]]; then
        echo "run this and log in again: $join"
    else
        echo "start the engine at $socket."
    fi
}

# Sets `runtime` to the user's own choice, else to the best that works here, else to "".
choose_runtime() {
    runtime=${LOOPS_RUNTIME:-$(setting runtime)}
    if [[ -n $runtime ]]; then
        return
    elif engine_answers; then
        runtime=docker
    elif bwrap --unshare-all --ro-bind / / --proc /proc true 2>/dev/null; then
        say "No Docker engine answers, so agents run in the local runtime (bubblewrap)."
        runtime=local
    else
        say "No Docker engine answers, and this machine forbids the namespaces that bubblewrap needs."
    fi
    [[ $runtime == docker ]] || say "For containers, with their caps on memory and CPU, $(docker_advice)"
}

# Makes `runtime` the one that loops uses, and gets its base image ready.
use_runtime() {
    export LOOPS_RUNTIME=$runtime
    if [[ $runtime == docker ]]; then
        "$loops" image build base --missing
    fi
}
