"""Fixtures: `cluster` (a real control plane), its two `nodes`, and a `home` whose sandboxes run on them."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness import engine
from harness.cluster import NODES, Cluster
from harness.cluster_home import IMAGE, ClusterHome
from harness.cluster_node import Node
from harness.control_plane import require_programs


@pytest.fixture(scope="session")
def cluster():
    require_programs()
    with tempfile.TemporaryDirectory(prefix="cluster-") as folder:
        made = Cluster(Path(folder))
        try:
            made.start()
            made.set_up()
            yield made
        finally:
            made.stop()
            engine.remove_image(IMAGE)


@pytest.fixture(scope="session")
def nodes(cluster, tmp_path_factory):
    with ExitStack() as running:
        made = {name: running.enter_context(Node(cluster, name, tmp_path_factory.mktemp("node")))
                for name in NODES}
        for node in made.values():
            node.wait_until_ready()
        yield made


@pytest.fixture
def home(tmp_path, model, cluster, nodes):
    made = ClusterHome(tmp_path / "home", model, cluster)
    yield made
    made.close()
