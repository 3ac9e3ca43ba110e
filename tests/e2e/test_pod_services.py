"""Services as containers of a sandbox's pod, on the scripted cluster."""

import json

from harness.specs import gate, pre, task

# `$$` and `$(...)` mean something to the kubelet too, so it must never see them.
SHOP = ["sh", "-c", 'cd /tmp; echo "$(cat /proc/sys/kernel/random/uuid) $GREETING" > id; echo "started $$"; '
                    "ls /workspace /task /loops/run >> id; "
                    "exec python3 -m http.server 8000"]


def test_each_pod_has_its_own_service_which_outlives_a_killed_daemon(home, origin, kube):
    shop = {"image": kube.registry.add("shop:1", Cmd=SHOP, ExposedPorts={"8000/tcp": {}}),
            "env": {"GREETING": "costs-$(HOME)"}}
    script = f"curl -fsS http://shop:8000/id > $TASK_ID.id; {gate('work')}; curl -f shop:8000/id"
    job = home.begin(pre(origin, task("a", script), task("b", script), services={"shop": shop}))
    home.reach("work", 2)
    assert not any("costs-" in json.dumps(pod.spec) for pod in home.containers())

    home.kill()
    home.start()
    home.release("work", 2)

    branch = home.wait(job)["branch"]
    seen = {origin.read(branch, name) for name in origin.files(branch) if name.endswith(".id")}
    assert [text.split()[1:] for text in seen] == [["costs-$(HOME)"]] * 2
    assert (home.runs("a")[0] / "service-shop.log").read_text().count("started") == 1


def test_a_service_that_ends_at_once_is_named_with_its_words(home, origin, kube):
    broken = {"image": kube.registry.add("broken:1", Cmd=["sh", "-c", "echo 'no data folder' >&2; exit 3"],
                                         ExposedPorts={"7000/tcp": {}})}

    job = home.run(pre(origin, task("a"), services={"db": broken}), "blocked")

    assert "db exited with code 3" in job["reason"] and "no data folder" in job["reason"]
