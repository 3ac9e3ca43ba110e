"""A pod's life, from its scheduling to its removal, and the document that tells of it."""

import shutil
import signal
import subprocess
import threading
import time
import uuid

from harness.kube import filesystem, nodes
from harness.kube.container import Container
from harness.kube.network import POD_ADDRESS, Network
from harness.kube.status import timestamp

RETRY = 0.2


class Pod:
    def __init__(self, cluster, document):
        self.cluster, self.spec = cluster, document["spec"]
        self.metadata = document["metadata"] | {"namespace": cluster.namespace, "uid": str(uuid.uuid4()),
                                                "creationTimestamp": timestamp()}
        self.name = self.metadata["name"]
        self.hostname = self.spec.get("hostname") or self.name[:63]
        self.folder = cluster.folder / "pods" / self.metadata["uid"]
        self.requests = nodes.requests_of(self.spec)
        self.changed = threading.Condition()
        self.initial, self.main = ([Container(self, each) for each in self.spec.get(key, [])]
                                   for key in ("initContainers", "containers"))
        self.containers = {each.name: each for each in self.initial + self.main}
        self.node = self.network = None
        self.conditions = {}
        self.failure = {}  # The reason and the message, if the kubelet has ended it.
        self.last_report = None  # Its status when its node was lost.
        self.kill_time = None  # Set once it has to stop.
        self.has_ended = False
        self.is_removed = False
        self.thread = threading.Thread(target=self.live, daemon=True)

    # What the API shows

    def field(self, path):
        part, key = path.split(".")
        return self.document()[part][key]

    def set_condition(self, kind, holds, **more):
        condition = {"type": kind, "status": str(holds), "lastTransitionTime": timestamp()} | more
        self.conditions = self.conditions | {kind: condition}

    def phase(self):
        if self.has_ended:
            is_well = not self.failure and all(each.exit_code == 0 for each in self.main)
            return "Succeeded" if is_well else "Failed"
        return "Pending" if any("waiting" in each.state for each in self.main) else "Running"

    def report(self):
        if not self.node or self.node.is_dead:
            return {"phase": "Pending"}
        return (self.failure if self.has_ended else {}) | {
            "phase": self.phase(), "hostIP": self.node.address, "podIP": POD_ADDRESS,
            "startTime": self.metadata["creationTimestamp"],
            "initContainerStatuses": [each.status() for each in self.initial],
            "containerStatuses": [each.status() for each in sorted(self.main, key=lambda each: each.name)]}

    def document(self):
        report = self.last_report or self.report()
        conditions = self.conditions
        if self.node:
            is_ready = not self.last_report and all("running" in each.state for each in self.main)
            conditions = conditions | {"Ready": {"type": "Ready", "status": str(is_ready)}}
        return {"kind": "Pod", "apiVersion": "v1", "metadata": self.metadata,
                "spec": self.spec | ({"nodeName": self.node.name} if self.node else {}),
                "status": report | {"conditions": list(conditions.values())}}

    # What the scheduler and the kubelet do

    def keep_trying(self, step):
        """False if the pod has to stop first."""
        while self.kill_time is None:
            if step():
                return True
            with self.changed:
                self.changed.wait(RETRY)
        return False

    def schedule(self):
        with self.cluster.lock:
            self.node, reasons = nodes.place(self, self.cluster.nodes, list(self.cluster.pods.values()))
        more = {} if self.node else {"reason": "Unschedulable", "message": reasons}
        self.set_condition("PodScheduled", bool(self.node), **more)
        return self.node

    def start(self, container):
        image, _, digest = container.spec["image"].partition("@")
        if image in self.cluster.unpullable:
            container.state = {"waiting": {"reason": "ErrImagePull", "message": (
                f'failed to pull and unpack image "{image}": {self.cluster.unpullable[image]}')}}
            return False
        container.image = self.cluster.registry.configs.get(digest, {})
        try:
            container.start()
        except ValueError as error:
            container.state = {"waiting": {"reason": "CreateContainerConfigError", "message": str(error)}}
        return container.thread

    def run(self, containers):
        """Runs them to their end, and gives whether all went well."""
        self.keep_trying(lambda: all([each.thread or self.start(each) for each in containers]))
        started = [each for each in containers if each.thread]
        with self.changed:
            while any(each.exit_code is None for each in started):
                left = None if self.kill_time is None else self.kill_time - time.monotonic()
                for each in started if left is not None and left <= 0 else []:
                    each.signal(signal.SIGKILL)
                self.changed.wait(left and max(left, RETRY))
        return all(each.exit_code == 0 for each in containers)

    def live(self):
        if self.keep_trying(self.schedule) and not self.node.is_dead:
            deadline = threading.Timer(self.spec.get("activeDeadlineSeconds", 0), self.fail, [
                "DeadlineExceeded", "Pod was active on the node longer than the specified deadline"])
            if deadline.interval:
                deadline.start()
            filesystem.make_pod_folder(self.folder, self.spec, self.hostname)
            self.network = Network(self.cluster.network_policy)
            if all(self.run([each]) for each in self.initial):
                self.run(self.main)
            deadline.cancel()
            self.network.close()
        with self.changed:
            self.has_ended = True
            self.changed.wait_for(lambda: self.is_removed or (self.is_deleted and not self.last_report))
        self.cluster.forget(self)
        subprocess.run(["chmod", "-Rf", "u+rwX", self.folder])
        shutil.rmtree(self.folder, ignore_errors=True)

    def stop(self, grace):
        with self.changed:
            kill_time = time.monotonic() + grace
            self.kill_time = min(kill_time, self.kill_time or kill_time)
            for each in self.containers.values():
                each.signal(signal.SIGTERM if grace else signal.SIGKILL)
            self.changed.notify_all()

    def fail(self, reason, message):
        self.failure = {"reason": reason, "message": message}
        self.stop(0)

    # What others do to it

    @property
    def is_deleted(self):
        return "deletionTimestamp" in self.metadata

    def delete(self, grace=None):
        """With no grace it is gone at once. Otherwise it stays until its node has stopped it."""
        grace = self.spec.get("terminationGracePeriodSeconds", 30) if grace is None else grace
        self.metadata = {"deletionTimestamp": timestamp(grace), "deletionGracePeriodSeconds": grace,
                         **self.metadata}
        if grace == 0:
            self.is_removed = True
            self.cluster.forget(self)
        if self.is_removed or not self.last_report:
            self.stop(grace)

    def drain(self):
        """An eviction through the API, which grants the grace period."""
        self.set_condition("DisruptionTarget", True, reason="EvictionByEvictionAPI",
                           message="Eviction API: evicting")
        self.delete()

    def evict(self, message="The node was low on resource: memory."):
        """An eviction by a kubelet under pressure, which grants none."""
        self.set_condition("DisruptionTarget", True, reason="TerminationByKubelet", message=message)
        self.fail("Evicted", message)

    def give_up(self):
        """What the control plane does five minutes after the pod's node was lost."""
        self.set_condition("DisruptionTarget", True, reason="DeletionByTaintManager",
                           message="Taint manager: deleting due to NoExecute taint")
        self.delete()
