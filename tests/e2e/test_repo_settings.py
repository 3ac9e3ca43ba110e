"""Secrets, hosts, caps and servers per repository and per job, and the PostgreSQL example."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import packaging
import pytest

from harness import engine
from harness.home import SOURCE
from harness.origin import Origin
from harness.server import Server
from harness.specs import gate, pre, task

EXAMPLE = SOURCE / "examples/postgres"

ADD_LATEST = """set -e
cat >> releases.py <<'END'


def latest(project: str) -> str | None:
    return next((each for each in reversed(versions(project)) if not Version(each).is_prerelease), None)
END
cat >> tests/test_releases.py <<'END'

    def test_the_latest_is_no_pre_release(self):
        for version in ["1.0", "2.0rc1"]:
            releases.publish("shop", version)
        self.assertEqual(releases.latest("shop"), "1.0")
END
python -m unittest discover -s tests
"""


class PackageServer(Server):
    """An index with one wheel, made from the copy of `packaging` that pytest itself uses."""

    NAME = f"packaging-{packaging.__version__}"

    def wheel(self):
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as wheel:
            for file in Path(packaging.__file__).parent.rglob("*.py"):
                wheel.write(file, file.relative_to(Path(packaging.__file__).parents[1]))
            for name, text in {
                "METADATA": f"Metadata-Version: 2.1\nName: packaging\nVersion: {packaging.__version__}\n",
                "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                "RECORD": "",
            }.items():
                wheel.writestr(f"{self.NAME}.dist-info/{name}", text)
        return data.getvalue()

    def answer(self, request, handler):
        if request.path.endswith(".whl"):
            data, headers = self.wheel(), {"Cache-Control": "max-age=86400"}
        else:
            data = f'<!DOCTYPE html><a href="/{self.NAME}-py3-none-any.whl">wheel</a>'.encode()
            headers = {"Content-Type": "text/html"}
        handler.begin(200, headers | {"Content-Length": len(data)})
        handler.wfile.write(data)

    def downloads(self):
        return sum(request.path.endswith(".whl") for request in self.requests)


def test_env_secrets_and_hosts_of_the_repository_and_the_job_reach_every_check(home, origin):
    home.keep_secrets(SHELF_TOKEN="shelf-2b81c7d09e")
    with Server() as of_repo, Server() as of_job:
        home.configure(repos={origin.url: {
            "env": {"TOKEN": "${SHELF_TOKEN}", "SIZE": "small"}, "allow": [of_repo.host]}})
        verify = f"echo $TOKEN; curl -fsS --noproxy '' {of_repo.url}/$TOKEN {of_job.url}/$SIZE"

        job = home.run(pre(origin, task("a"), verify=verify, env={"SIZE": "large"}, allow=[of_job.host]))

    assert [request.path for request in of_repo.requests] == ["/shelf-2b81c7d09e"] * 2
    assert [request.path for request in of_job.requests] == ["/large"] * 2
    assert "shelf-2b81c7d09e" not in home.loops("logs", home.task("a")["id"]).stdout + home.summary(job["id"])


@pytest.mark.docker
def test_the_caps_of_the_repository_and_the_job_reach_verify(home, origin):
    home.configure(repos={origin.url: {"sandbox": {"memory": "200m", "pids": 50}}})
    home.begin(pre(origin, task("a"), verify=f"test ! -e a.txt || {gate('verify')}", sandbox={"pids": 60}))
    home.reach("verify")

    [container] = [each for each in home.containers() if each["State"] == "running"]

    assert engine.inspect(container)["HostConfig"].items() >= {"Memory": 200 << 20, "PidsLimit": 60}.items()


def test_a_service_that_setup_starts_lives_through_each_attempt(home, origin):
    ask = "curl -fsS --retry 60 --retry-delay 1 --retry-connrefused http://127.0.0.1:8123/README.md"

    job = home.run(pre(origin, task("a", f"{ask} > a.txt"), verify=ask,
                       setup="python3 -m http.server --bind 127.0.0.1 8123 &"))

    assert job["verified"] and origin.read(job["branch"], "a.txt") == "# Example\n"


@pytest.mark.docker
def test_the_postgres_example_passes_a_trial_and_a_job(home):
    shutil.copytree(EXAMPLE / "image", home.root / "images/postgres")
    project = EXAMPLE / "project"
    origin = Origin(home.root / "releases", {
        str(file.relative_to(project)): file.read_bytes() for file in project.rglob("*") if file.is_file()})
    home.role("backend", ADD_LATEST)
    with PackageServer() as index:
        # Loopback is the sandbox's own, unless NO_PROXY is emptied.
        to_index = (f"PIP_INDEX_URL: '{index.url}/simple', PIP_TRUSTED_HOST: '{index.host}', "
                    "NO_PROXY: '', no_proxy: '', ")
        settings = (home.root / "config/loops.yaml").read_text()
        settings += (EXAMPLE / "loops.yaml").read_text().replace("env: {", "env: {" + to_index)
        home.write("config/loops.yaml", settings)

        report = json.loads(home.loops("trial", origin.url, "--allow", index.host, "--json").stdout)
        home.write("config/loops.yaml", f"{settings}    allow: {json.dumps(report['entry']['allow'])}\n")
        job = home.run(json.loads((EXAMPLE / "spec.json").read_text()) | {"repo": origin.url})

    assert report["verify"]["ok"] and job["verified"]
    assert "Ran 3 tests" in (home.runs("Add latest()", "verify")[0] / "stderr.log").read_text()
    assert origin.git("diff", "--name-only", "main", job["branch"]).split() == [
        "releases.py", "tests/test_releases.py"]
    assert index.downloads() == 1, "the job's three sandboxes have it from the trial's cache"
