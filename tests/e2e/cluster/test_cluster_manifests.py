"""The shipped manifests on a real API server: what the daemon's account may do, and what it may not."""

import copy
import json

import pytest

from harness.cluster import MANIFESTS, PLAIN_POD
from harness.home import laid_over

pytestmark = pytest.mark.cluster

CONTAINER = PLAIN_POD["spec"]["containers"][0]


def pod(**keys):
    return laid_over(copy.deepcopy(PLAIN_POD), {"spec": keys})


def container(**keys):
    return pod(containers=[laid_over(CONTAINER, keys)])


def init_container(**keys):
    return pod(initContainers=[laid_over(CONTAINER, {"name": "prepare"} | keys)])


def adding(*capabilities):
    return {"capabilities": {"add": capabilities}}


PRIVILEGED = {"privileged": True, "allowPrivilegeEscalation": True}
TOKEN = {"name": "agent-loops-token", "key": "token"}

# Each differs from an admitted pod in one way, and has words of the rule that must refuse it.
REFUSED = {
    "no label": (PLAIN_POD | {"metadata": {"name": "plain"}}, "has the label"),
    "host network": (pod(hostNetwork=True), "shares no namespace"),
    "host processes": (pod(hostPID=True), "shares no namespace"),
    "host IPC": (pod(hostIPC=True), "shares no namespace"),
    "host port": (container(ports=[{"containerPort": 80, "hostPort": 8080}]), "takes no port"),
    "token": (pod(automountServiceAccountToken=True), "no service account token"),
    "token by default": (pod(automountServiceAccountToken=None), "no service account token"),
    "hostPath": (pod(volumes=[{"name": "v", "hostPath": {"path": "/srv"}}]), "only emptyDir"),
    "secret volume": (pod(volumes=[{"name": "v", "secret": {"secretName": TOKEN["name"]}}]), "only emptyDir"),
    "device": (pod(resourceClaims=[{"name": "gpu", "resourceClaimName": "gpu"}]), "claims no device"),
    "secret variable": (container(env=[{"name": "T", "valueFrom": {"secretKeyRef": TOKEN}}]), "no Secret"),
    "secret variables": (container(envFrom=[{"secretRef": {"name": TOKEN["name"]}}]), "reads no Secret"),
    "privileged": (container(securityContext=PRIVILEGED), "not privileged"),
    "privileged init": (init_container(securityContext=PRIVILEGED), "not privileged"),
    "escalation": (container(securityContext={"allowPrivilegeEscalation": None}), "gain privileges"),
    "default capabilities": (container(securityContext={"capabilities": None}), "drops ALL"),
    "capability of a service": (container(securityContext=adding("CHOWN")), "drops ALL"),
    "SYS_ADMIN": (container(name="service-0", securityContext=adding("SYS_ADMIN")), "drops ALL"),
    "NET_ADMIN for good": (container(name="close-network", securityContext=adding("NET_ADMIN")), "drops ALL"),
    "NET_ADMIN elsewhere": (init_container(securityContext=adding("NET_ADMIN")), "drops ALL"),
    "no seccomp": (pod(securityContext=None), "seccomp"),
    "unconfined seccomp": (container(securityContext={"seccompProfile": {"type": "Unconfined"}}), "seccomp"),
    "unconfined AppArmor": (pod(securityContext={"appArmorProfile": {"type": "Unconfined"}}), "AppArmor"),
    "SELinux type": (container(securityContext={"seLinuxOptions": {"type": "spc_t"}}), "SELinux"),
    "sysctl": (pod(securityContext={"sysctls": [{"name": "kernel.msgmax", "value": "1"}]}), "no sysctl"),
    "no scheduler": (pod(nodeName="any"), "placed by the scheduler"),
    "priority": (pod(priorityClassName="system-node-critical"), "the cluster's own pods"),
    "probe": (container(readinessProbe={"tcpSocket": {"host": "host.invalid", "port": 80}}), "names a host"),
}


def test_the_policy_admits_what_a_sandbox_needs(cluster):
    assert cluster.refusal(PLAIN_POD) == ""
    assert cluster.refusal(init_container(name="close-network", securityContext=adding("NET_ADMIN"))) == ""
    assert cluster.refusal(container(name="service-0", securityContext=adding("CHOWN", "SETUID"))) == ""


@pytest.mark.parametrize("name", REFUSED)
def test_the_policy_refuses(cluster, name):
    refused, rule = REFUSED[name]
    said = cluster.refusal(refused)
    assert "ValidatingAdmissionPolicy 'agent-loops'" in said and rule in said


@pytest.mark.parametrize("request_", ["get secrets", "list nodes", "patch pods", "delete networkpolicies",
                                      "update pods --subresource=ephemeralcontainers", "create deployments",
                                      "create pods --namespace=default", "patch namespaces/agent-loops"])
def test_the_account_has_no_other_right(cluster, request_):
    said = cluster.kubectl("auth", "can-i", *request_.split(), kubeconfig=cluster.account, code=1)
    assert said.stdout.strip() == "no"


def test_the_kubeconfig_is_private_and_replaces_no_file(cluster):
    before = cluster.account.read_text()
    assert cluster.account.stat().st_mode & 0o777 == 0o600
    again = cluster.write_kubeconfig(cluster.account, "https://example.invalid")
    assert (again.returncode, cluster.account.read_text()) == (2, before)


def test_a_daemon_in_the_cluster_has_the_same_rights_and_is_out_of_their_reach(cluster):
    applied = cluster.kubectl("apply", "--namespace=", "--filename", MANIFESTS / "daemon.yaml")
    try:
        assert applied.stderr == ""
        [daemon] = cluster.wait_until(lambda: cluster.items("pods", "--namespace=agent-loops-daemon"),
                                      "the daemon's pod is admitted")
        account = f"--as=system:serviceaccount:agent-loops-daemon:{daemon['spec']['serviceAccountName']}"
        cluster.kubectl("create", account, "--dry-run=server", "--filename=-", stdin=json.dumps(PLAIN_POD))
        cluster.kubectl("auth", "can-i", account, "create", "pods", "--subresource=exec")
        cluster.kubectl("auth", "can-i", account, "create", "pods", "--subresource=exec",
                        "--namespace=agent-loops-daemon", code=1)
    finally:
        cluster.kubectl("delete", "--namespace=", "--wait=false", "--filename", MANIFESTS / "daemon.yaml")
