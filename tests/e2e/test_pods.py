"""Sandboxes as pods of the scripted cluster. The tests marked `contract` run there too."""

import json
import subprocess

import pytest

from harness import engine
from harness.home import LOOPS
from harness.kube.schema import containers_of, quantity, security_of
from harness.kube.stream import V4
from harness.model_server import Reply
from harness.specs import gate, pre, task


def test_a_pod_has_its_caps_no_rights_and_no_key_and_is_removed_afterwards(home, origin, kube):
    script = f"""{{ id -u; whoami; grep CapEff /proc/self/status | cut -f2; grep -c : /proc/net/dev
        for place in /task /loops/control /loops/bin /etc /tmp /dev/shm; do
            if touch $place/new 2> /dev/null; then echo $place; fi
        done; test ! -e /var/run/secrets; }} > seen.txt; {gate('work')}"""
    job = home.begin(pre(origin, task("a", script), sandbox={"memory": "700m", "cpus": 0.5}))
    [folder] = home.reach("work")

    [pod] = home.containers()
    assert pod.metadata["labels"].items() >= {
        "agent-loops.task": home.task("a")["id"], "agent-loops.attempt": folder.name}.items()
    limits = pod.containers["sandbox"].spec["resources"]["limits"]
    assert (quantity(limits["memory"]), quantity(limits["cpu"])) == (700 << 20, 0.5)
    assert [each["name"] for each in containers_of(pod.spec)
            if security_of(pod.spec, each)["runAsUser"] == 0] == ["close-network"]
    files = [file.read_bytes() for file in pod.folder.rglob("*") if file.is_file()]
    for key in [*home.secrets.values(), kube.token]:
        assert not any(key.encode() in text for text in [json.dumps(pod.spec).encode(), *files])

    home.release("work")
    assert origin.read(home.wait(job)["branch"], "seen.txt").split() == [
        "65532", "agent", "0" * 16, "1", "/tmp", "/dev/shm"]
    home.wait_until(lambda: not home.containers() and not folder.exists(), "the sandbox is removed")


def test_logs_messages_and_a_shell_reach_a_running_pod(home, origin, kube):
    script = f"""echo 'half way'; {gate('work')}; until test -e /task/messages.json; do sleep 0.1; done
        cp /task/messages.json heard.json"""
    job = home.begin(pre(origin, task("a", script), setup="export MADE=by-setup"))
    home.reach("work")
    card = home.task("a")["id"]

    home.wait_until(lambda: "half way" in home.loops("logs", card).stdout, "the log is live")
    shell = home.loops("shell", card, stdin="echo $TASK_ID $MADE $PWD; echo mine > by-hand; exit 3", code=1)
    assert shell.stdout.split() == [card, "by-setup", "/workspace"]
    home.loops("comment", card, "Prefer tabs.")
    home.release("work")

    branch = home.wait(job)["branch"]
    assert "Prefer tabs." in origin.read(branch, "heard.json") and origin.read(branch, "by-hand") == "mine\n"


def test_a_client_certificate_and_the_older_protocol_do_as_well(home, origin, kube):
    kube.kubeconfig(certificate=True)
    kube.protocols = [V4]

    assert "a.txt" in origin.files(home.run(pre(origin, task("a")))["branch"])


def test_a_role_names_its_nodes_or_stays_on_this_machine(home, origin, kube):
    kube.nodes[0].labels["disk"] = "fast"
    home.role("named", "touch named.txt", nodes=["node-2"])
    home.role("labelled", "touch labelled.txt", nodes=["disk=fast"])
    home.role("here", "touch here.txt", runtime=engine.runtime(), sandbox={"image": "agent-loops/base"})
    roles = ["named", "labelled", "here"]

    job = home.run(pre(origin, *(task(role, assignee=role) for role in roles)))

    assert origin.files(job["branch"]) == {"README.md", *(f"{role}.txt" for role in roles)}
    assert {pod.metadata["labels"]["agent-loops.task"]: pod.node.name for pod in kube.created} == {
        home.task("named")["id"]: "node-2", home.task("labelled")["id"]: "node-1"}


def test_a_pod_that_no_node_can_take_says_why_and_starts_once_one_can(home, origin, kube):
    home.configure(kubernetes={"node_timeout": "2s"})
    for node in kube.nodes:
        node.allocatable["memory"] = "1Gi"
    job = home.begin(pre(origin, task("a")))

    home.wait_until(lambda: "Insufficient memory" in home.board(), "the card gives the reason")
    kube.nodes[0].allocatable["memory"] = "8Gi"

    assert "a.txt" in origin.files(home.wait(job)["branch"]) and len(kube.created) == 1


def test_an_image_that_cannot_be_pulled_blocks_its_card_at_no_strike(home, origin, kube):
    kube.unpullable[kube.image] = "the node may not read it"

    home.run(pre(origin, task("a")), "blocked")

    card = home.task("a")
    assert kube.image in card["reason"] and "may not read it" in card["reason"] and card["strikes"] == 0


@pytest.mark.parametrize("policy", ["drop", "reject"])
def test_where_the_network_cannot_be_closed_an_enforced_policy_will_do(home, origin, kube, policy):
    kube.security_level, kube.network_policy = "restricted", policy

    assert "a.txt" in origin.files(home.run(pre(origin, task("a")))["branch"])


def test_no_agent_starts_on_an_open_network(home, origin, kube):
    kube.security_level = "baseline"
    home.begin(pre(origin, task("a")))

    home.wait_until(lambda: home.tasks() and "NetworkPolicy" in str(home.task("a")["attempts"]),
                    "the card says what to mend")

    assert kube.created and not any(pod.containers["sandbox"].thread for pod in kube.created)
    assert home.task("a")["strikes"] == 0


def doctor(home, model, code):
    model.script(Reply(calls=[("ping", {"text": "ok"})]))
    return home.loops("doctor", code=code).stdout


def test_doctor_tries_one_real_pod(home, kube, model):
    doctor(home, model, 0)

    [pod] = kube.created
    assert pod.containers["sandbox"].thread and not kube.pods


@pytest.mark.parametrize("fault, words", [
    (lambda kube: setattr(kube, "token", "another"), "refuses the credentials"),
    (lambda kube: kube.rights.remove(("create", "pods/exec")), "pods/exec"),
    (lambda kube: kube.go_away(), "127.0.0.1"),
], ids=["token", "rights", "away"])
def test_doctor_names_what_is_wrong_with_the_cluster(home, kube, model, fault, words):
    fault(kube)

    assert words in doctor(home, model, 1)
    assert not kube.pods


def test_a_server_that_another_authority_has_certified_is_not_trusted(home, kube, model):
    (kube.folder / "client.crt").replace(kube.folder / "ca.crt")
    kube.kubeconfig()

    assert "certificate" in doctor(home, model, 1)
    assert set(kube.calls) == {("connect", "")}


def test_a_trial_runs_in_a_pod(home, origin, kube):
    report = subprocess.run([LOOPS, "trial", origin.url, "--json", "--setup", "export READY=yes", "--verify",
                             "test $READY = yes -a -e README.md"], env=home.environment, capture_output=True)

    assert json.loads(report.stdout)["passed"] and kube.created and not kube.pods
