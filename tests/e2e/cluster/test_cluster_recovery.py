"""Jobs on two real nodes, while the daemon, the API server, a node or a pod goes away."""

import json

import pytest

from harness.cluster import NODES
from harness.cluster_home import IMAGE, WAIT, call_model
from harness.model_server import say
from harness.specs import by_attempt, pre

pytestmark = pytest.mark.cluster

SHOP = {"image": IMAGE, "command": "mkdir -p /www; cat /proc/sys/kernel/random/uuid > /www/id; "
                                   "exec httpd -f -p 80 -h /www"}
ASK_SHOP = "wget -q -Y off -O - http://shop/id"

PROJECT = {"double.sh": "echo $(($1 * 2))\n", "tests/test_double.sh": 'test "$(sh double.sh 2)" = 4\n'}
VERIFY = f'{ASK_SHOP}\nfor file in tests/test_*.sh; do sh -e "$file"; done'
ADD_TRIPLE = """echo 'echo $(($1 * 3))' > triple.sh
echo 'test "$(sh triple.sh 2)" = 6' > tests/test_triple.sh"""


def node_of(pod):
    return pod["spec"]["nodeName"]


def said_to(model):
    return sorted(request.body["messages"][0]["content"] for request in model.requests)


def wait_for_checkpoint(home, title, text):
    """Waits until the daemon's disk has the `progress.txt` of a running agent."""
    def fetched():
        return any(file.read_text() == text for file in home.root.glob("state/attempts/*/**/progress.txt"))
    home.wait_until(fetched, f"the files of {title} have been fetched")


def test_a_job_outlives_its_daemon_the_api_server_and_a_node(home, origin, model, cluster, nodes):
    kept, lost = NODES
    model.otherwise = lambda request: say("Heard.")
    origin.commit(PROJECT)
    cluster.kubectl("label", "node", lost, "pool=spare")
    steady = home.scripted("steady", f"""{call_model('steady begins')}
        {ASK_SHOP} > /tmp/shop
        {WAIT}
        {ASK_SHOP} | cmp - /tmp/shop
        {call_model('steady ends')}
        {ADD_TRIPLE}""", nodes=[kept])
    moved = home.scripted("moved", f"""{call_model('moved begins')}
        echo a run >> progress.txt
        {WAIT}""", nodes=["pool=spare"])
    job = home.begin(pre(origin, steady, moved, verify=VERIFY, services={"shop": SHOP}))
    first = {title: home.waiting_pod(title) for title in ("steady", "moved")}
    assert [node_of(pod) for pod in first.values()] == [kept, lost]
    assert first["moved"]["spec"]["containers"][0]["image"].startswith(f"{cluster.registry}/")

    home.kill()
    home.run_in(first["steady"], "echo while the daemon was away > away.txt; mv away.txt /workspace/")
    home.start()
    cluster.kill("kube-apiserver")
    cluster.start_api_server()
    wait_for_checkpoint(home, "moved", "a run\n")
    assert {title: home.waiting_pod(title)["metadata"]["uid"] for title in first} == {
        title: pod["metadata"]["uid"] for title, pod in first.items()}

    nodes[lost].cut_power()
    try:
        cluster.kubectl("label", "node", kept, "pool=spare")
        second = home.waiting_pod("moved", times=2)
        assert node_of(second) == kept
        home.let_go(second)
        home.let_go(first["steady"])
        home.wait_until(lambda: home.job(job)["state"] in ("done", "blocked"), "the job has ended")
        card = home.wait(job)
    finally:
        nodes[lost].boot()
        cluster.kubectl("label", "nodes", "--all", "pool-")
        nodes[lost].wait_until_ready()

    assert card["evidence"] == "proven"
    assert origin.files(card["branch"]) == {"README.md", *PROJECT, "triple.sh", "tests/test_triple.sh",
                                            "away.txt", "progress.txt"}
    assert origin.read(card["branch"], "progress.txt") == "a run\na run\n"
    assert said_to(model) == ["moved begins", "moved begins", "steady begins", "steady ends"]
    assert [(len(home.runs(title)), home.task(title)["strikes"]) for title in first] == [(1, 0), (2, 0)]
    home.wait_until(lambda: not cluster.pods(), "no pod is left")


def test_a_result_waits_in_its_pod_for_the_next_daemon(home, origin, cluster):
    job = home.begin(pre(origin, home.scripted("a", f"{WAIT}; echo once >> a.txt")))
    pod = home.waiting_pod("a")
    home.kill()
    home.let_go(pod)
    ended = '{.status.containerStatuses[?(@.name=="sandbox")].state.terminated.reason}=Completed'
    cluster.kubectl("wait", f"--for=jsonpath={ended}", "--timeout=10m", "pod", pod["metadata"]["name"])

    home.start()

    assert origin.read(home.wait(job)["branch"], "a.txt") == "once\n"
    assert len(home.runs("a")) == 1


def test_an_eviction_costs_no_strike_and_keeps_the_work(home, origin, cluster):
    script = by_attempt(f"echo begun > progress.txt; {WAIT}", "cp progress.txt whole.txt")
    job = home.begin(pre(origin, home.scripted("a", script)))
    name = home.waiting_pod("a")["metadata"]["name"]
    wait_for_checkpoint(home, "a", "begun\n")

    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
    cluster.kubectl("create", f"--raw=/api/v1/namespaces/agent-loops/pods/{name}/eviction", "--filename=-",
                    stdin=json.dumps(eviction))

    assert origin.read(home.wait(job)["branch"], "whole.txt") == "begun\n"
    assert (len(home.runs("a")), home.task("a")["strikes"]) == (2, 0)
