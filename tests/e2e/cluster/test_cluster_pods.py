"""What a pod on a real node may do, and what its card says when it cannot run."""

import contextlib
import copy
import hashlib
import json
import random

import pytest

from harness.cluster import PLAIN_POD
from harness.cluster_home import WAIT
from harness.cluster_node import NODE_FROM_POD
from harness.specs import by_attempt, pre

pytestmark = pytest.mark.cluster

GREET_NODE = f"nc -w 5 {NODE_FROM_POD} 22 < /dev/null"


@contextlib.contextmanager
def pod_security(cluster, level):
    label = ["label", "--overwrite", "namespace", "agent-loops"]
    cluster.kubectl(*label, f"pod-security.kubernetes.io/enforce={level}")
    try:
        yield
    finally:
        cluster.kubectl(*label, "pod-security.kubernetes.io/enforce=privileged")


def test_doctor_passes_and_leaves_no_pod(home, cluster):
    said = home.loops("doctor", "--no-calls").stdout

    assert "one ran on kubernetes" in said and "a closed network" in said
    home.wait_until(lambda: not cluster.pods(), "no pod is left")


def test_an_agent_has_no_network_root_capability_or_token(home, origin, cluster):
    # Another pod under the same NetworkPolicy does reach its node, so the sandbox closed its own network.
    plain = copy.deepcopy(PLAIN_POD)
    plain["spec"]["containers"][0]["image"] = f"{cluster.registry}/pause:latest"
    cluster.kubectl("create", "--filename=-", stdin=json.dumps(plain))
    cluster.kubectl("wait", "--for=condition=Ready", "--timeout=10m", "pod/plain")
    assert "SSH" in home.run_in(plain, GREET_NODE).stdout

    script = f"""{GREET_NODE} > node.txt 2>&1 || true
        id -u > user.txt
        grep -E '^(CapEff|CapBnd|NoNewPrivs|Seccomp):' /proc/self/status > status.txt
        cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/cpu.max > caps.txt
        test ! -e /var/run/secrets"""
    branch = home.run(pre(origin, home.scripted("a", script)))["branch"]

    assert "Network is unreachable" in origin.read(branch, "node.txt")
    assert int(origin.read(branch, "user.txt")) != 0
    assert [int(word, 16) for word in origin.read(branch, "status.txt").split()[1::2]] == [0, 0, 1, 2]
    assert origin.read(branch, "caps.txt").split() == [str(256 << 20), "30000", "100000"]


@pytest.mark.parametrize("level", ["baseline", "restricted"])
def test_no_agent_starts_while_its_network_is_open(home, origin, cluster, level):
    with pod_security(cluster, level):
        home.begin(pre(origin, home.scripted("a", "echo the agent ran; touch a.txt")))

        assert "NET_ADMIN" in home.wait_for_words("a", "NetworkPolicy")
        assert "the agent ran" not in home.logs("a")
        assert home.task("a")["strikes"] == 0


def test_a_pod_that_cannot_be_placed_says_why_and_runs_once_it_can(home, origin, cluster):
    job = home.begin(pre(origin, home.scripted("a", "touch a.txt", nodes=["disk=fast"])))
    home.wait_for_words("a", "0/2 nodes are available")

    cluster.kubectl("label", "nodes", "--all", "disk=fast")
    try:
        assert "a.txt" in origin.files(home.wait(job)["branch"])
    finally:
        cluster.kubectl("label", "nodes", "--all", "disk-")


def test_a_pod_that_cannot_be_pulled_says_why(home, origin, cluster):
    image = f"{cluster.registry}/missing:latest"
    home.begin(pre(origin, home.scripted("a", "touch a.txt"), sandbox={"image": image}))

    assert "failed to resolve reference" in home.wait_for_words("a", f"cannot pull the image {image}")
    assert home.task("a")["strikes"] == 0


def test_running_out_of_memory_is_named_to_the_next_attempt(home, origin):
    greedy = "dd if=/dev/zero of=/dev/null bs=400M count=1"

    home.run(pre(origin, home.scripted("a", by_attempt(greedy, "touch a.txt")), sandbox={"memory": "96m"}))

    [prior] = home.contexts("a")[1]["prior_attempts"]
    assert "memory" in prior["reason"] and "96" in prior["reason"]


def test_a_person_reads_the_logs_and_works_beside_the_agent(home, origin):
    job = home.begin(pre(origin, home.scripted("a", WAIT)))
    home.waiting_pod("a")

    said = home.loops("shell", job, stdin="echo $TASK_ID $PWD; echo by hand > hand.txt; exit 3", code=1)
    assert said.stdout == f"{home.task('a')['id']} /workspace\n"
    home.loops("shell", job, stdin="touch /tmp/go", code=None)

    assert origin.read(home.wait(job)["branch"], "hand.txt") == "by hand\n"


def test_megabytes_pass_in_and_out_unchanged(home, origin):
    noise = random.Random(1).randbytes(6 << 20)
    origin.commit({"noise.bin": noise})
    script = "sha256sum < noise.bin > sum.txt; cat noise.bin sum.txt > more.bin"

    branch = home.run(pre(origin, home.scripted("a", script)))["branch"]

    line = f"{hashlib.sha256(noise).hexdigest()}  -\n"
    assert origin.read(branch, "sum.txt") == line
    more = noise + line.encode()
    assert origin.tip(f"{branch}:more.bin") == hashlib.sha1(b"blob %d\0%b" % (len(more), more)).hexdigest()
