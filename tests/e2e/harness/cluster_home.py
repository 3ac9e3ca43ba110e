"""A home whose sandboxes are pods on the real cluster."""

from harness.cluster import busybox_files
from harness.home import Home

IMAGE = "agent-loops/cluster-busybox"

# Shell that stops until `ClusterHome.let_go`.
WAIT = "echo the agent waits; until [ -e /tmp/go ]; do sleep 1; done"


def call_model(text):
    """Shell that sends `text` through the gateway. The model's record of it outlasts the pod."""
    body = f'{{"model": "scripted", "max_tokens": 9, "messages": [{{"role": "user", "content": "{text}"}}]}}'
    return ('wget -q -Y off -O /dev/null --header "x-api-key: $ANTHROPIC_API_KEY" '
            f"--header 'content-type: application/json' --post-data '{body}' $ANTHROPIC_BASE_URL/v1/messages")


class ClusterHome(Home):
    def __init__(self, root, model, cluster):
        super().__init__(root, "kubernetes", model)
        self.cluster = cluster
        self.write("images/cluster-busybox/files.tar", busybox_files())
        self.write("images/cluster-busybox/Dockerfile", "FROM scratch\nADD files.tar /\nENV PATH=/bin\n")
        self.configure(sandbox={"image": IMAGE, "cpus": 0.3, "memory": "256m", "disk": "1g"},
                       kubernetes={"kubeconfig": str(cluster.account), "registry": cluster.registry,
                                   "checkpoint": "10s", "node_timeout": "30s"})

    def scripted(self, title, script, **role):
        """A task with a role of its own, which runs `script`."""
        self.role(title, ["sh", "-ec", script], **role)
        return {"title": title, "body": "Run the script.", "assignee": title}

    def logs(self, title):
        return self.loops("logs", self.task(title)["id"], code=None).stdout

    def waiting_pod(self, title, times=1):
        """The task's pod, once its logs have shown so many `times` that it stands at `WAIT`."""
        self.wait_until(lambda: title in self.states() and self.logs(title).count("the agent waits") >= times,
                        f"{title} waits")
        pods = [pod for pod in self.cluster.pods() if "deletionTimestamp" not in pod["metadata"]
                and pod["metadata"]["labels"].get("agent-loops.task") == self.task(title)["id"]]
        return max(pods, key=lambda pod: pod["metadata"]["creationTimestamp"])

    def run_in(self, pod, script, code=0):
        return self.cluster.kubectl("exec", pod["metadata"]["name"], "--container=sandbox", "--", "sh", "-ec",
                                    script, code=code)

    def let_go(self, pod):
        # The container may end before this command does.
        self.run_in(pod, "touch /tmp/go", code=None)

    def wait_for_words(self, title, words):
        """Gives what `loops show` says of a task, once that has these words."""
        def said():
            text = self.loops("show", self.task(title)["id"]).stdout if title in self.states() else ""
            return words in text and text
        return self.wait_until(said, f"the card of {title} says '{words}'")

    def evidence(self):
        return [*super().evidence(), ("pods", self.cluster.kubectl("describe", "pods", code=None).stdout)]

    def close(self):
        try:
            super().close()
        finally:
            self.cluster.kubectl("delete", "pods", "--all", "--grace-period=1")
